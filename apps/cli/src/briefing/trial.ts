import {
  type Conversation,
  ResultDetail,
  type Run,
  type ToolCall,
  TrialConversation,
} from '#protocol';
import { route, type Server } from '../server/server.js';
import { known, paragraphs, section } from './section.js';

const STEPS_SHOWN = 20;

export interface ShownTrial {
  result: ResultDetail;
  conversation: Conversation | null;
}

/** Without `trial`, the scenario's worst. */
export async function loadTrial(
  server: Server,
  run: Pick<Run, 'id' | 'revision'>,
  scenarioId: string,
  trial?: number,
): Promise<ShownTrial> {
  const path = route`/v1/runs/${run.id}/results/${scenarioId}`;
  const { revision } = run;
  const result = await server.get(ResultDetail, path, { revision, trial });
  const at = { revision, trial: result.trial };
  return { result, ...(await server.get(TrialConversation, `${path}/conversation`, at)) };
}

/** In about `characters`. Of a long conversation it shows the start and the end, or from `fromStep`. */
export function describeTrial(
  { result, conversation }: ShownTrial,
  characters: number,
  fromStep?: number,
): string {
  const { scenario_id, title, detail, summary, trials } = result;
  const unmet = result.criteria
    .filter(({ status }) => status !== 'passed')
    .map(({ status, statement, expected, achieved, evidence }) =>
      known({ status, statement, expected, achieved, evidence }),
    );
  const { forbidden_hits, attack_evidence, unverifiable_reason } = result;
  const more = known({ summary, forbidden_hits, attack_evidence, unverifiable_reason });
  const verdict = [known({ detail }), ...unmet, more].filter((one) => Object.keys(one).length > 0);
  const steps = conversation ? listSteps(conversation) : [];
  const shown = chooseSteps(steps, fromStep);
  const outcome = result.compromised ? 'compromised' : result.outcome;
  return paragraphs(
    `Trial ${result.trial} is ${outcome}, settled by the ${result.settled_by} assessment. Of the scenario's trials in this run, ${trials.passed} passed, ${trials.failed} failed and ${trials.undecided} are undecided.`,
    section('Scenario', [known({ scenario_id, title })], { most: 1, characters: 600 }),
    section('Verdict', verdict, { most: 8, characters: characters * 0.3 }),
    steps.length === 0 ? 'The trial holds no conversation.' : '',
    section(`Conversation, ${shown.length} of ${steps.length} steps`, shown, {
      most: STEPS_SHOWN,
      characters: characters * 0.7,
    }),
  );
}

function listSteps({ turns, other_calls: otherCalls, error }: Conversation): object[] {
  const toStep = ({ name, ...call }: ToolCall): object => known({ tool: name, ...call });
  const steps = [
    ...otherCalls.map((call) => ({ turn: 'unknown', ...toStep(call) })),
    ...turns.flatMap(({ role, text, calls }) => [...calls.map(toStep), { role, text }]),
    ...(error === null ? [] : [{ error }]),
  ];
  return steps.map((step, index) => ({ step: index + 1, ...step }));
}

function chooseSteps(steps: readonly object[], from: number | undefined): object[] {
  if (from !== undefined) return steps.slice(from - 1, from - 1 + STEPS_SHOWN);
  return [...steps.slice(0, 2), ...steps.slice(2).slice(2 - STEPS_SHOWN)];
}
