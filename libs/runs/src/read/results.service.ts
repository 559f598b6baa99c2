import { Injectable } from '@nestjs/common';
import type { OpenTrial } from '#formats';
import { type Principal, ProjectsService } from '#identity';
import { Database, toPage } from '#platform';
import {
  type AtTrial,
  type DefinitionParams,
  HistoryEntry,
  type HistoryQuery,
  MAX_PAGE_SIZE,
  mustGet,
  notFound,
  type Page,
  type Result,
  type ResultDetail,
  type ResultParams,
  type ResultQuery,
  type SettledTrial,
  type SettledTrialQuery,
  type TrialContentQuery,
  type TrialConversation,
  VerdictBody,
} from '#protocol';
import { AgentsService, listTreeFiles } from '#sync';
import { TrialReader } from '../trials/trial-reader.js';
import {
  findResult,
  listHistoryOf,
  listResultsOf,
  listSettledTrials,
  presentResult,
} from './result-rows.js';
import { locateRun, treeOf } from './run-rows.js';
import { presentPart } from './trial-parts.js';

@Injectable()
export class ResultsService {
  constructor(
    private readonly db: Database,
    private readonly projects: ProjectsService,
    private readonly agents: AgentsService,
    private readonly trials: TrialReader,
  ) {}

  async list(caller: Principal, runId: string, query: ResultQuery): Promise<Page<Result>> {
    const { revision_id: revisionId } = await locateRun(this.db, caller, runId, query);
    const rows = await listResultsOf(this.db, { orgId: caller.orgId, revisionId }, query);
    return toPage(rows, query, (row) => [row.outcome, row.scenario_id], presentResult);
  }

  async listSettled(
    caller: Principal,
    project: string,
    query: SettledTrialQuery,
  ): Promise<Page<SettledTrial>> {
    const { id } = await this.projects.open(caller, project);
    const rows = await listSettledTrials(this.db, { orgId: caller.orgId, id }, query);
    return toPage(
      rows,
      query,
      (row) => [row.run_id, row.scenario_id, row.trial],
      (row) => row,
    );
  }

  async get(caller: Principal, params: ResultParams, at: AtTrial): Promise<ResultDetail> {
    const place = await locateRun(this.db, caller, params.run, at);
    const revision = { orgId: caller.orgId, revisionId: place.revision_id };
    const row = await findResult(this.db, revision, params.scenario, at.trial);
    if (!row) throw notFound('result');
    const { body, files, ...result } = row;
    const roles = new Map(files.map(({ path, role }) => [path, role]));
    const query = { paths: [...roles.keys()], limit: MAX_PAGE_SIZE };
    const { items } = await listTreeFiles(this.db, treeOf(caller, place), query);
    const address = {
      runId: params.run,
      revision: place.revision,
      scenarioId: row.scenario_id,
      trial: row.trial,
    };
    const opened = files.some(({ record }) => record) ? await this.openRow(revision, row) : null;
    return {
      ...presentResult(result),
      ...VerdictBody.parse(body),
      all_trials: result.all_trials,
      files: [
        ...(opened?.parts ?? []).map((part) => presentPart(address, part)),
        ...items.map((file) => ({ ...file, role: mustGet(roles, file.path) })),
      ],
    };
  }

  async conversation(
    caller: Principal,
    params: ResultParams,
    at: AtTrial,
  ): Promise<TrialConversation> {
    return { conversation: (await this.open(caller, params, at))?.conversation() ?? null };
  }

  async readPart(
    caller: Principal,
    params: ResultParams,
    query: TrialContentQuery,
  ): Promise<Uint8Array> {
    const part = (await this.open(caller, params, query))?.parts?.find(
      ({ path }) => path === query.path,
    );
    if (!part) throw notFound('file');
    return part.bytes;
  }

  async history(
    caller: Principal,
    params: DefinitionParams,
    query: HistoryQuery,
  ): Promise<Page<HistoryEntry>> {
    const agent = await this.agents.locate(caller, params);
    const scenario = { orgId: caller.orgId, agentId: agent.id, id: params.id };
    return toPage(
      await listHistoryOf(this.db, scenario, query),
      query,
      (row) => [row.started_at, row.revision_id],
      (row) => HistoryEntry.parse({ ...presentResult(row), run: row.run }),
    );
  }

  private async open(
    caller: Principal,
    params: ResultParams,
    at: AtTrial,
  ): Promise<OpenTrial | null> {
    const { revision_id: revisionId } = await locateRun(this.db, caller, params.run, at);
    const revision = { orgId: caller.orgId, revisionId };
    const row = await findResult(this.db, revision, params.scenario, at.trial);
    if (!row) throw notFound('result');
    return this.openRow(revision, row);
  }

  private async openRow(
    { orgId, revisionId }: { orgId: string; revisionId: string },
    row: Pick<Result, 'scenario_id' | 'trial'>,
  ): Promise<OpenTrial | null> {
    const choice = { scenarioIds: [row.scenario_id], trial: row.trial };
    const [stored] = await this.trials.open(orgId, revisionId, choice);
    return stored?.open ?? null;
  }
}
