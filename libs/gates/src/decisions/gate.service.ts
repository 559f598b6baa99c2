import { Injectable } from '@nestjs/common';
import { v7 as newId } from 'uuid';
import {
  decideGate,
  findNeededTrials,
  type GateRuling,
  type GateTerms,
  tightenSettings,
  toStatement,
  weighsTrials,
} from '#core';
import {
  type Idempotency,
  once,
  type Principal,
  ProjectsService,
  readOrgSlug,
  readProject,
} from '#identity';
import { Config, Database, Logger, type Tx } from '#platform';
import {
  type Actor,
  AppError,
  type AtRevision,
  type CommitGateRequest,
  type Decision,
  GateCheckout,
  type GateReadiness,
  type GateReason,
  type GateRequest,
  type GateSettings,
  Id,
  type NeededTrials,
  type ReceiptDetail,
  type ReceiptGateRequest,
  type Rewrites,
} from '#protocol';
import { sha256 } from '#protocol/node';
import { ReceiptsService } from '#receipts';
import { listOtherVersions, type RevisionRow, type RunRow, RunsService } from '#runs';
import { holdOffErasing } from '#sync';
import { announceDecision } from '../announce/announce-decision.js';
import { SigningKeys } from '../attestation/signing-keys.js';
import { chooseAround, chooseForCommit } from '../evidence/choose-runs.js';
import { asCommitFacts, gatherCommitFacts, type Gathered } from '../evidence/commit-facts.js';
import { loadRewrites } from '../evidence/load-rewrites.js';
import { findReadiness } from '../evidence/readiness.js';
import { gatherReceiptFacts } from '../evidence/receipt-facts.js';
import { currentPolicy } from '../policy/policy.service.js';
import { presentDecision, saveDecision } from './decision-rows.js';

interface Question {
  caller: Principal;
  projectId: string;
  request: ReceiptGateRequest;
  /** Settings of the policy that have no meaning for this kind of evidence. */
  exempt?: Partial<GateSettings>;
  gather(terms: GateTerms, hostUrl: string): Promise<Gathered>;
}

interface Ruled {
  ruling: GateRuling;
  subject: Decision['subject'];
  policyVersion: number;
  terms: GateTerms;
}

@Injectable()
export class GateService {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly logger: Logger,
    private readonly projects: ProjectsService,
    private readonly runs: RunsService,
    private readonly receipts: ReceiptsService,
    private readonly keys: SigningKeys,
  ) {}

  gateCommit(
    caller: Principal,
    project: string,
    request: CommitGateRequest,
    key: Idempotency,
  ): Promise<Decision> {
    return this.projects.within(caller, project, (tx, { id: projectId }) =>
      this.decideOnce(tx, key, {
        caller,
        request,
        projectId,
        gather: async (terms, hostUrl) => {
          const choice = await chooseForCommit(
            tx,
            projectId,
            request,
            terms.checkout,
            terms.settings,
          );
          return gatherCommitFacts(tx, { ...choice, projectId, request }, terms, hostUrl);
        },
      }),
    );
  }

  gateRun(
    caller: Principal,
    id: string,
    request: GateRequest,
    key: Idempotency,
  ): Promise<Decision> {
    return this.runs.within(caller, id, request, (tx, run, revision) =>
      this.decideOnce(tx, key, askAboutRun(tx, { caller, request }, run, revision)),
    );
  }

  /** Rules as the gate would, and stores and signs nothing. */
  neededTrials(caller: Principal, id: string, request: GateRequest): Promise<NeededTrials> {
    return this.runs.within(caller, id, request, async (tx, run, revision) => {
      const { settings } = await currentPolicy(tx, run.projectId);
      if (!weighsTrials(settings)) return { summary: null, items: [] };
      const { ruling } = await this.rule(tx, askAboutRun(tx, { caller, request }, run, revision));
      return findNeededTrials(ruling, settings, run.id);
    });
  }

  gateReceipt(
    caller: Principal,
    id: string,
    request: ReceiptGateRequest,
    key: Idempotency,
  ): Promise<Decision> {
    return this.db.inTenant(caller.orgId, async (tx) => {
      const read = (): Promise<ReceiptDetail> => this.receipts.require(tx, caller, id);
      const projectId = (await read()).project_id;
      return this.decideOnce(tx, key, {
        caller,
        request,
        projectId,
        exempt: { required_scenarios: [] },
        // Again, since a purge may have been waited for.
        gather: async (terms, hostUrl) =>
          asCommitFacts(tx, projectId, await gatherReceiptFacts(tx, await read(), hostUrl), terms),
      });
    });
  }

  listRewrites(caller: Principal, runId: string, at: AtRevision): Promise<Rewrites> {
    return this.runs.within(caller, runId, at, async (tx, run, revision) =>
      loadRewrites(tx, revision, await listOtherVersions(tx, run, revision)),
    );
  }

  readiness(caller: Principal, runId: string, at: AtRevision): Promise<GateReadiness> {
    return this.runs.within(caller, runId, at, async (tx, run, revision) => {
      const { settings } = await currentPolicy(tx, run.projectId);
      return findReadiness(tx, await chooseAround(tx, run, revision, settings));
    });
  }

  readinessOfCommit(
    caller: Principal,
    project: string,
    request: CommitGateRequest,
  ): Promise<GateReadiness> {
    const checkout = withClaims(request.checkout, caller.actor);
    return this.projects.within(caller, project, async (tx, { id }) => {
      const policy = await currentPolicy(tx, id);
      const { settings } = tightenSettings(policy.settings, request.tighten);
      return findReadiness(tx, await chooseForCommit(tx, id, request, checkout, settings));
    });
  }

  private async decideOnce(tx: Tx, key: Idempotency, question: Question): Promise<Decision> {
    const id = await once(tx, question.caller, key, Id, () => this.decide(tx, question));
    return presentDecision(await tx.gateDecision.findUniqueOrThrow({ where: { id } }));
  }

  private async rule(tx: Tx, question: Question): Promise<Ruled> {
    const { caller, projectId, request } = question;
    const hostUrl = this.config.http.publicUrl;
    const now = new Date();
    await holdOffErasing(tx, projectId);
    const policy = await currentPolicy(tx, projectId);
    const { settings, ignored } = tightenSettings(
      { ...policy.settings, ...question.exempt },
      request.tighten,
    );
    const checkout = withClaims(request.checkout, caller.actor);
    const terms = { now, settings, checkout };
    const facts = await question.gather(terms, hostUrl);
    assertExpectedOf(facts, request);
    const ruling = decideGate({ ...facts, ...terms, caller: caller.actor }, hostUrl);
    return {
      terms,
      subject: facts.subject,
      policyVersion: policy.version,
      ruling: { ...ruling, notes: [...ignored.map(noteIgnored), ...ruling.notes] },
    };
  }

  /** Decides, signs and stores. Returns the decision's id. */
  private async decide(tx: Tx, question: Question): Promise<string> {
    const { caller, projectId } = question;
    const { ruling, subject, policyVersion, terms } = await this.rule(tx, question);
    const ofSubject = ruling.agents
      .flatMap(({ candidates }) => candidates)
      .find(({ runs }) => runs.some((run) => run.id === subject.id));

    const id = newId();
    const decision: Decision = {
      ...ruling,
      id,
      project_id: projectId,
      subject,
      policy_version: policyVersion,
      settings: terms.settings,
      baseline: ofSubject?.baseline ?? null,
      checkout: terms.checkout,
      requested_by: caller.actor,
      decided_at: terms.now.toISOString(),
      url: `${this.config.http.publicUrl}/decisions/${id}`,
    };
    const { orgId, localId } = await readProject(tx, projectId);
    const org = { id: orgId, slug: await readOrgSlug(tx, orgId) };
    const owner = { org, project: { id: projectId, local_id: localId } };
    const envelope = await this.keys.sign(tx, toStatement(decision, owner, sha256));
    await saveDecision(tx, org.id, decision, envelope);
    await announceDecision(tx, this.logger, { orgId, decision, tighten: question.request.tighten });
    return id;
  }
}

function askAboutRun(
  tx: Tx,
  { caller, request }: { caller: Principal; request: GateRequest },
  run: RunRow,
  revision: RevisionRow,
): Question {
  const { id: runId, projectId } = run;
  return {
    caller,
    request,
    projectId,
    gather: async (terms, hostUrl) => {
      const choice = await chooseAround(tx, run, revision, terms.settings);
      return gatherCommitFacts(tx, { ...choice, projectId, request, runId }, terms, hostUrl);
    },
  };
}

/** The policy's `AGENT/ID` skips other agents. In a request, a misspelt agent would check nothing. */
function assertExpectedOf({ agents }: Gathered, { tighten }: ReceiptGateRequest): void {
  const tested = agents.filter(({ candidates }) => candidates.length > 0);
  const ids = new Set(
    tested
      .flatMap(({ candidates }) => candidates.flatMap(({ runs }) => runs))
      .flatMap(({ evidence }) => evidence.scenarios.map((one) => one.scenario_id)),
  );
  const stray = tighten.required_scenarios?.find(
    (id) =>
      id.includes('/') &&
      !ids.has(id) &&
      !tested.some(({ localId }) => localId !== null && id.startsWith(`${localId}/`)),
  );
  if (stray === undefined) return;
  const detail = `The expected scenario ${stray} is of another agent than the gated evidence.`;
  throw new AppError('invalid_request', detail);
}

/** A CI identity cannot say that it is not in CI. With no checkout, it is at its token's commit. */
function withClaims(reported: GateCheckout, { ci }: Actor): GateCheckout {
  if (!ci) return reported;
  const claimed = GateCheckout.shape.commit.safeParse(ci.commit).data ?? null;
  return { ...reported, ci: true, commit: reported.commit ?? claimed };
}

function noteIgnored(setting: string): GateReason {
  const message = `The request asked for a looser ${setting} than the policy has, which was ignored.`;
  return { code: 'cannot_loosen', message, scenario_id: null, url: null };
}
