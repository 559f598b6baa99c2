import { Decision, DecisionSummary, FailureGroups } from '#protocol';
import type { HostedProject } from '../server/hosted-project.js';
import { route, type Server } from '../server/server.js';
import { describeGroups } from './groups.js';
import { known, paragraphs, section } from './section.js';

const DECISIONS_SHOWN = 10;
const DECISIONS_SEARCHED = 200;
const WHOLE_COMMIT_LENGTH = 40;

/** The newest decision on a commit, which may be given by its beginning. Null takes any commit. */
export async function explainCommit(
  project: HostedProject,
  commit: string | null,
): Promise<string> {
  const { server } = project;
  const list = (query: { commit?: string }, most: number): Promise<DecisionSummary[]> =>
    server.list(DecisionSummary, project.path('/decisions'), query, most);
  const isOfCommit = ({ subject }: DecisionSummary): boolean =>
    commit === null || (subject.git?.commit?.startsWith(commit) ?? false);
  const [newest, ...earlier] =
    commit !== null && commit.length >= WHOLE_COMMIT_LENGTH
      ? await list({ commit }, DECISIONS_SHOWN)
      : (await list({}, DECISIONS_SEARCHED)).filter(isOfCommit);
  if (newest) {
    return paragraphs(
      await explainDecision(server, newest.id),
      listDecisions('Earlier decisions, which may be about other agents or scenarios', earlier),
    );
  }
  return paragraphs(
    `The gate has made no decision${commit === null ? '' : ' on this commit'}. That is not a pass.`,
    listDecisions('The latest decisions. Give one as `decision`', await list({}, DECISIONS_SHOWN)),
  );
}

export async function explainDecision(server: Server, id: string): Promise<string> {
  const path = route`/v1/decisions/${id}`;
  const decision = await server.get(Decision, path);
  const { subject, checkout, partial } = decision;
  const about = known({
    commit: checkout.commit ?? subject.git?.commit,
    branch: subject.git?.branch,
    [`${subject.kind}_id`]: subject.id,
    totals: decision.totals,
  });
  const reasons = decision.reasons.map(({ code, scenario_id, agent, message, remedy }) =>
    known({ code, scenario_id, agent, message, remedy }),
  );
  // Forty failures must not hide the one reason of another kind.
  const isFirstOfKind = (reason: (typeof reasons)[number]): boolean =>
    reasons.find(({ code }) => code === reason.code) === reason;
  const hasGroups = decision.decision === 'block' && subject.kind === 'run';
  return paragraphs(
    `The gate's decision ${decision.id}, of ${decision.decided_at}, is: ${decision.decision}.`,
    partial ? 'It is partial: it does not answer for the whole commit.' : '',
    section('About', [about], { most: 1, characters: 600 }),
    section(
      'Reasons',
      [...reasons.filter(isFirstOfKind), ...reasons.filter((one) => !isFirstOfKind(one))],
      { most: 8, characters: 4000 },
    ),
    hasGroups ? describeGroups(await server.get(FailureGroups, `${path}/failure-groups`)) : '',
  );
}

function listDecisions(title: string, decisions: readonly DecisionSummary[]): string {
  const rows = decisions.map(({ id, decision, decided_at, subject: { agent, git } }) =>
    known({ id, decision, decided_at, commit: git?.commit, branch: git?.branch, agent }),
  );
  return section(title, rows, { most: DECISIONS_SHOWN, characters: 2500 });
}
