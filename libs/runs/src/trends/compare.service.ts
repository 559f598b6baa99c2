import { Injectable } from '@nestjs/common';
import {
  type ComparedResult,
  compareResults,
  compareScenario,
  compareSetup,
  countTrials,
  diffFields,
  HISTORY_TRIALS,
  type Passes,
  RUNS_SEARCHED_FOR_REPEATS,
  setupKey,
  type Fields,
  type FrozenSetup,
  type SetupPart,
  valueOf,
  withUploadedCode,
} from '#core';
import { Formats } from '#formats';
import type { Principal } from '#identity';
import { allOf, Database, Prisma } from '#platform';
import {
  AppError,
  type CompareQuery,
  type Comparison,
  groupBy,
  mustGet,
  notFound,
  type ResultParams,
  type Run,
  RunPins,
  type ScenarioComparison,
  type SetupChange,
} from '#protocol';
import { AgentsService, findTreeFiles, TreeReader } from '#sync';
import { presentRun } from '../read/present-run.js';
import { requireRunDetail, type RunDetailRow } from '../read/run-rows.js';
import { TrialCounter } from '../stored/trial-counter.js';
import { TrialReader } from '../trials/trial-reader.js';
import { loadWindow } from './run-window.js';

type ResultRow = ComparedResult & { is_worst: boolean };

interface Side {
  run: Run;
  row: RunDetailRow;
  results: ComparedResult[];
}

@Injectable()
export class CompareService {
  constructor(
    private readonly db: Database,
    private readonly agents: AgentsService,
    private readonly formats: Formats,
    private readonly reader: TreeReader,
    private readonly trials: TrialReader,
  ) {}

  async compare(caller: Principal, runId: string, query: CompareQuery): Promise<Comparison> {
    const { base, head } = await this.loadSides(caller, runId, query);
    const comparePart = async (part: SetupPart): Promise<SetupChange> =>
      compareSetup(
        part,
        await this.readSetup(caller, base, part),
        await this.readSetup(caller, head, part),
      );
    return {
      base: base.run,
      head: head.run,
      agent_version: await comparePart('agent'),
      profile: await comparePart('profile'),
      ...compareResults(base.results, head.results),
    };
  }

  async compareOne(
    caller: Principal,
    { run, scenario: scenarioId }: ResultParams,
    query: CompareQuery,
  ): Promise<ScenarioComparison> {
    const { base, head } = await this.loadSides(caller, run, query, scenarioId);
    if (base.results.length + head.results.length === 0) throw notFound('result');
    const readDefinition = async ({ row }: Side): Promise<Fields | null> => {
      const choice = { scenarioIds: [scenarioId], role: 'definition' } as const;
      const [first] = await this.trials.open(caller.orgId, row.revision_id, choice);
      return first?.open.definition ?? null;
    };
    const [before, after] = [await readDefinition(base), await readDefinition(head)];
    return {
      ...compareScenario(scenarioId, base.results[0], head.results[0]),
      fields: before && after && diffFields(before, after),
    };
  }

  private async loadSides(
    caller: Principal,
    runId: string,
    query: CompareQuery,
    scenarioId?: string,
  ): Promise<{ base: Side; head: Side }> {
    const head = await this.loadSide(caller, runId, query.revision, scenarioId);
    return { head, base: await this.loadSide(caller, query.base, query.base_revision, scenarioId) };
  }

  private async loadSide(
    caller: Principal,
    runId: string,
    revision: number | undefined,
    scenarioId: string | undefined,
  ): Promise<Side> {
    const row = await requireRunDetail(this.db, caller, runId, { revision });
    // A pending run has no results yet, and would read as one that dropped them all.
    if (row.verification === 'pending') {
      throw new AppError('run_not_comparable', `The run ${row.id} is not verified yet.`);
    }
    const rows = await this.db.query<ResultRow>(
      caller.orgId,
      Prisma.sql`
        SELECT scenario_id, title, outcome, compromised, rewritten, definition_digest,
               is_worst
        FROM results
        WHERE revision_id = ${row.revision_id}
          AND ${allOf([[scenarioId, Prisma.sql`scenario_id = ${scenarioId}`]])}`,
    );
    const run = presentRun(row);
    const trials = groupBy(rows, ({ scenario_id: id }) => id);
    const worst = rows.filter(({ is_worst }) => is_worst);
    const ofVersion = await this.countOfVersion(caller, { run, row }, worst);
    const results = worst.map((result) => ({
      ...result,
      counts: countTrials(mustGet(trials, result.scenario_id)),
      ofVersion: ofVersion.get(result.scenario_id),
    }));
    return { run, row, results };
  }

  /** Each scenario's latest trials in this run and in its repeats. */
  private async countOfVersion(
    caller: Principal,
    { run, row }: Omit<Side, 'results'>,
    scenarios: readonly ComparedResult[],
  ): Promise<Map<string, Passes>> {
    const { orgId } = caller;
    const { id } = await this.agents.locate(caller, { project: run.project_id, agent: run.agent });
    const { runs, setups } = await loadWindow(
      this.db,
      { orgId, id },
      { runs: RUNS_SEARCHED_FOR_REPEATS },
    );
    const key = setupKey(withUploadedCode(RunPins.parse(row.pins), row));
    const repeats = runs.filter((other, at) => setups[at] === key && other.id !== run.id);
    const revisionIds = [row, ...repeats.toReversed()].map((one) => one.revision_id);
    return this.db.inTenant(orgId, (tx) =>
      new TrialCounter(tx, scenarios).countLatest(revisionIds, HISTORY_TRIALS),
    );
  }

  private async readSetup(
    { orgId }: Principal,
    { row }: Side,
    part: SetupPart,
  ): Promise<FrozenSetup> {
    const pins = withUploadedCode(RunPins.parse(row.pins), row);
    const path = this.formats.require(row.format).setupFiles?.[part];
    if (path === undefined) return { pins, file: null };
    const files = await this.db.inTenant(orgId, (tx) =>
      findTreeFiles(tx, row.project_id, [{ treeId: row.tree_id, path }]),
    );
    const records = await this.reader.loadRecords({ id: row.project_id, orgId }, files);
    return { pins, file: valueOf(records.fields(path)) };
  }
}
