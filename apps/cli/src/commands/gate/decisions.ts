import { Decision, DecisionSummary } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { clip, plain } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { describeDecision, verdictWord } from './describe-decision.js';
import { type ReportFiles, writeAttestation, writeReports } from './report-files.js';

export async function listDecisions(
  context: Context,
  { limit, commit }: { limit: number; commit?: string },
): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const query = { agent: context.options.entity, commit };
  const decisions = await project.server.list(
    DecisionSummary,
    project.path('/decisions'),
    query,
    limit,
  );
  const rows = decisions.map(
    ({ id, decided_at, decision, subject, policy_version, reason_codes }) => ({
      Id: id,
      Decided: decided_at,
      Decision: verdictWord(decision),
      Evidence: plain(subject.local_id),
      Revision: subject.revision,
      Policy: policy_version,
      Reasons: clip(reason_codes.join(', '), 60),
    }),
  );
  context.out.list(rows, 'The project has no decision.');
  return { ok: true, decisions };
}

export async function showDecision(
  context: Context,
  id: string,
  files: ReportFiles,
): Promise<CommandResult> {
  const server = Server.connect(context);
  const decision = await server.get(Decision, route`/v1/decisions/${id}`);
  await writeAttestation(context, server, decision.id, files.attestation);
  await writeReports(context, decision, files);
  context.out.say(describeDecision(decision));
  return { ok: true, ...decision };
}
