// The one place that knows which runs are an agent's history on the default branch.
import { type ExpectedProfile, isUploadedByItsCi, type PastScenario } from '#core';
import { readProject } from '#identity';
import type { Rows, Tx } from '#platform';
import { groupBy, isOnDefaultBranch, mustGet, TestedCode } from '#protocol';
import { findFirstGitUpload, listFirstResults, listRecentRuns, type RecentRun } from '#runs';
import { listErasedRuns, presentProvenance } from '#sync';
import { currentPolicy } from '../policy/policy.service.js';
import { listJointlyGated } from './jointly-gated.js';

/** Most questions need only the latest runs. Each further page is larger. */
const FIRST_PAGE = 50;
const PAGE_GROWTH = 4;
const LARGEST_PAGE = 1000;
/** Where no decision on the whole suite has passed, this many runs say what the suite is. */
const MAX_RUNS_MERGED = 200;

/** On the newest commit, one profile's job may have passed while another's died or still runs. */
const COMMITS_FOR_PROFILES = 2;

/** A block for one of these says nothing against a run. */
const HARMLESS = [
  'no_baseline',
  'verification_pending',
  'judging_pending',
  'scenario_untested',
  'inconclusive',
];

export interface PastRun extends RecentRun {
  /** The gate passed it, with all its scenarios. */
  isPassed: boolean;
  isBlocked: boolean;
  /** A decision on the whole suite that passed with it. */
  wholeDecisionId: string | null;
}

type Source = Pick<RecentRun, 'id' | 'localId' | 'revisionId' | 'revision'>;

type DecidedRun = Omit<Rows.DecisionSubject, 'orgId' | 'agent'> &
  Pick<Rows.GateDecision, 'passed' | 'reasonCodes'>;

interface Trust {
  defaultBranch: string | null;
  needsCi: boolean;
  /** Erased runs, by local id. */
  erased: ReadonlySet<string>;
  exceptRunIds: readonly string[];
}

export class DefaultBranch {
  /** A decision goes through the runs several times, so they are read once. */
  private readonly read: PastRun[] = [];
  private readonly seen = new Set<string>();
  private revisionsRead = 0;
  private isAllRead = false;
  private firstGitUpload: Promise<Date | null> | undefined;

  private constructor(
    private readonly tx: Tx,
    readonly agent: Rows.Agent,
    private readonly trust: Trust,
  ) {}

  /** `exceptRunIds` are the runs being decided on, which are not their own history. */
  static async open(
    tx: Tx,
    agent: Rows.Agent,
    exceptRunIds: readonly string[] = [],
  ): Promise<DefaultBranch> {
    const { projectId, localId } = agent;
    return new DefaultBranch(tx, agent, {
      defaultBranch: (await readProject(tx, projectId)).defaultBranch,
      needsCi: (await currentPolicy(tx, projectId)).settings.require_ci_upload,
      erased: new Set(await listErasedRuns(tx, projectId, localId)),
      exceptRunIds,
    });
  }

  /**
   * Newest first, whatever their outcome. Each is at the last revision that this branch uploaded,
   * so an upload from elsewhere neither drops nor changes it.
   */
  async *runs(): AsyncGenerator<PastRun> {
    for (let at = 0; ; at++) {
      while (at === this.read.length && !this.isAllRead) await this.readPage();
      const run = this.read[at];
      if (!run) return;
      yield run;
    }
  }

  /**
   * The accepted runs, back to the last that passed as the whole suite. A partial run therefore
   * adds to what is known, and takes nothing away.
   */
  async listSinceWhole(accepts: (run: PastRun) => boolean | Promise<boolean>): Promise<PastRun[]> {
    const taken: PastRun[] = [];
    for await (const run of this.runs()) {
      if (!(await accepts(run))) continue;
      taken.push(run);
      if (run.wholeDecisionId !== null) {
        for (const shard of await this.listDecidedWith(run.wholeDecisionId)) {
          if (shard.id !== run.id && (await accepts(shard))) taken.push(shard);
        }
        break;
      }
      if (taken.length === MAX_RUNS_MERGED) break;
    }
    return taken;
  }

  /** Its scenarios as of the latest of `ancestors` that was tested. If none was, as of now. */
  async listScenarios(ancestors: readonly string[] = []): Promise<PastScenario[]> {
    const commits = new Set(ancestors);
    const isAncestor = ({ commit }: PastRun): boolean => commit !== null && commits.has(commit);
    const shared = commits.size > 0 ? await this.listSinceWhole(isAncestor) : [];
    const isSettled = shared.some(({ wholeDecisionId }) => wholeDecisionId !== null);
    // A shallow clone knows few ancestors, so older runs are taken too.
    const isNoNewer = (run: PastRun): boolean => !shared[0] || run.startedAt <= shared[0].startedAt;
    return this.mergeScenarios(isSettled ? shared : await this.listSinceWhole(isNoNewer));
  }

  /** The profiles that passed as a whole on its last commits, among `ancestors` if any did or must. */
  async listProfiles(
    ancestors: readonly string[] = [],
    mustShare = false,
  ): Promise<ExpectedProfile[]> {
    const whole: PastRun[] = [];
    let read = 0;
    for await (const run of this.runs()) {
      if (run.wholeDecisionId !== null && run.commit !== null && run.decidedTrials > 0) {
        whole.push(run);
      }
      if (++read === MAX_RUNS_MERGED) break;
    }
    const shared = whole.filter(({ commit }) => ancestors.some((one) => one === commit));
    const byCommit = groupBy(
      shared.length > 0 || mustShare ? shared : whole,
      ({ commit }) => commit,
    );
    const latest = [...byCommit.values()].slice(0, COMMITS_FOR_PROFILES).flat();
    const joint = await listJointlyGated(this.tx, latest);
    return Array.from(
      groupBy(latest, ({ profileId }) => profileId),
      ([profile, runs]) => ({ profile, isRequired: runs.some(({ id }) => joint.has(id)) }),
    );
  }

  /** Whether every one of these revisions is the branch's own. */
  async has(revisions: readonly Pick<RecentRun, 'id' | 'revision'>[]): Promise<boolean> {
    const uploads = await listRecentRuns(this.tx, this.agent.id, {
      ids: revisions.map(({ id }) => id),
    });
    for (const { id, revision } of revisions) {
      const run = uploads.find((one) => one.id === id && one.revision === revision);
      if (!run?.isEvidence || !(await this.belongs(run))) return false;
    }
    return true;
  }

  /** Each scenario as the first of these runs that tried it has it. */
  async mergeScenarios(runs: readonly Source[]): Promise<PastScenario[]> {
    const byRevision = new Map(runs.map((run) => [run.revisionId, run]));
    const results = await listFirstResults(this.tx, [...byRevision.keys()]);
    return results.map(({ revisionId, ...result }) => {
      const { id, localId, revision } = mustGet(byRevision, revisionId);
      return { ...result, run: { run_id: id, local_id: localId, revision } };
    });
  }

  private async readPage(): Promise<void> {
    const skip = this.revisionsRead;
    const take = Math.min(Math.max(FIRST_PAGE, PAGE_GROWTH * skip), LARGEST_PAGE);
    const page = await listRecentRuns(this.tx, this.agent.id, { skip, take });
    this.revisionsRead += page.length;
    this.isAllRead = page.length < take;

    const members: RecentRun[] = [];
    for (const run of page) {
      if (this.seen.has(run.id) || !(await this.belongs(run))) continue;
      this.seen.add(run.id);
      if (run.isEvidence) members.push(run);
    }
    this.read.push(...(await this.withDecisions(members)));
  }

  private isUsable({ id, localId }: RecentRun): boolean {
    return !this.trust.exceptRunIds.includes(id) && !this.trust.erased.has(localId);
  }

  private async belongs(run: RecentRun): Promise<boolean> {
    const { git, uploaded_by: uploader } = presentProvenance(run);
    const tested = TestedCode.safeParse({ commit: run.commit }).data ?? null;
    if (!this.isUsable(run) || !isOnDefaultBranch(git, this.trust.defaultBranch)) return false;
    if (this.trust.needsCi && !isUploadedByItsCi(uploader, tested)) return false;
    if (git === null) {
      this.firstGitUpload ??= findFirstGitUpload(this.tx, this.agent.projectId);
      const since = await this.firstGitUpload;
      return since === null || run.uploadedAt < since;
    }
    // A build step may change tracked files, but a person's edits are not the branch's code.
    const isEdited = run.changes !== null && uploader.kind !== 'ci';
    return !isEdited && (run.commit === null || run.commit === git.commit);
  }

  private async listDecidedWith(decisionId: string): Promise<PastRun[]> {
    const rows = await this.tx.decisionSubject.findMany({ where: { decisionId } });
    const ids = rows.map(({ subjectId }) => subjectId);
    const decided = new Map(rows.map(({ subjectId, revision }) => [subjectId, revision]));
    const runs = new Map<string, RecentRun>();
    for (const run of await listRecentRuns(this.tx, this.agent.id, { ids })) {
      if (runs.has(run.id)) continue;
      if (run.revision === decided.get(run.id) || (await this.belongs(run))) runs.set(run.id, run);
    }
    return this.withDecisions(
      [...runs.values()].filter((run) => run.isEvidence && this.isUsable(run)),
    );
  }

  private async withDecisions(runs: readonly RecentRun[]): Promise<PastRun[]> {
    if (runs.length === 0) return [];
    // Prisma would compile a new query for each number of runs.
    const rows = await this.tx.$queryRaw<DecidedRun[]>`
      SELECT s.subject_id AS "subjectId", s.revision, s.decision_id AS "decisionId",
             s.is_covered AS "isCovered", s.is_whole AS "isWhole", d.passed,
             d.reason_codes AS "reasonCodes"
      FROM decision_subjects s JOIN gate_decisions d ON d.id = s.decision_id
      WHERE s.subject_id = ANY (${runs.map(({ id }) => id)}::uuid[])`;
    const byRevision = groupBy(rows, ({ subjectId, revision }) => `${subjectId}/${revision}`);
    return runs.map((run) => {
      const decided = byRevision.get(`${run.id}/${run.revision}`) ?? [];
      const codes = decided.flatMap(({ reasonCodes }) => reasonCodes);
      return {
        ...run,
        isPassed: decided.some(({ isCovered, passed }) => isCovered && passed),
        isBlocked: codes.some((code) => !HARMLESS.includes(code)),
        wholeDecisionId: decided.find(({ isWhole }) => isWhole)?.decisionId ?? null,
      };
    });
  }
}
