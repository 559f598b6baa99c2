import { UNTRUSTED_RULE } from '#core';
import { rook } from '#formats';
import { FailureGroups, type Run } from '#protocol';
import { CliError } from '../cli-error.js';
import { route, type Server } from '../server/server.js';
import { describeCause, describeRest, GROUPS_SHOWN } from './groups.js';
import { paragraphs } from './section.js';
import { describeTrial, loadTrial } from './trial.js';

const TRIALS_SHOWN = 10;
const CHARACTERS_A_TRIAL = 8000;
const MAX_RETESTED = 50;

const RULES = [
  'Change the agent only: its prompts, tools and code. Leave the scenarios, their criteria, the gate policy, the waivers and the recorded runs as they are.',
  'Fix the cause, and do not answer these inputs as special cases. If a scenario itself is wrong, say so and stop.',
  'A scenario that is unverifiable may need a change to the set-up, and none to the agent.',
  UNTRUSTED_RULE,
  'A person reviews the change.',
];

interface Failures {
  sections: string[];
  scenarioIds: string[];
}

/** "Fix & retest", for the scenarios named, or else for the run's largest groups of failures. */
export async function writeFixTask(
  server: Server,
  run: Run,
  only: readonly string[],
): Promise<string> {
  if (run.verification === 'pending') {
    const message = 'The run is not verified yet, so its failures are not known.';
    throw new CliError('verification_pending', message, 'Try again in a moment.');
  }
  const { sections, scenarioIds } = await (only.length > 0
    ? describeScenarios(server, run, only)
    : describeCauses(server, run));
  if (scenarioIds.length === 0) {
    const which = only.length > 0 ? 'that you named' : 'of the run';
    throw new CliError(
      'nothing_to_fix',
      `No scenario ${which} failed or was unverifiable.`,
      '`rookery report` shows its outcomes, and what is missing.',
    );
  }
  const task = paragraphs(
    '# Fix & retest',
    `In the run ${run.id}, the scenarios below did not pass. Change the agent so that they do, and every other scenario still does.`,
    '## Rules',
    RULES.map((rule) => `- ${rule}`).join('\n'),
    ...sections,
    '## Retest',
    describeRetest(run, scenarioIds),
  );
  return `${task}\n`;
}

async function describeCauses(server: Server, run: Run): Promise<Failures> {
  const path = route`/v1/runs/${run.id}/failure-groups`;
  const found = await server.get(FailureGroups, path, { revision: run.revision });
  const groups = found.groups.slice(0, GROUPS_SHOWN);
  const sections = await Promise.all(
    groups.map(async (group, index) => {
      const trial = await loadTrial(server, run, group.example.scenario_id, group.example.trial);
      return paragraphs(
        `## Cause ${index + 1}`,
        describeCause(group),
        '### One example',
        describeTrial(trial, CHARACTERS_A_TRIAL),
      );
    }),
  );
  return {
    sections: [...sections, describeRest(found, GROUPS_SHOWN)],
    scenarioIds: groups.flatMap(({ scenario_ids: ids }) => ids),
  };
}

async function describeScenarios(
  server: Server,
  run: Run,
  ids: readonly string[],
): Promise<Failures> {
  const sections: string[] = [];
  const scenarioIds: string[] = [];
  for (const id of new Set(ids)) {
    const trial = await loadTrial(server, run, id);
    if (!['failed', 'unverifiable'].includes(trial.result.outcome)) continue;
    scenarioIds.push(id);
    if (scenarioIds.length > TRIALS_SHOWN) continue;
    sections.push(`## Failure ${scenarioIds.length}`, describeTrial(trial, CHARACTERS_A_TRIAL));
  }
  const rest = scenarioIds.length - TRIALS_SHOWN;
  if (rest > 0) sections.push(`Further scenarios, which are not shown: ${rest}.`);
  return { sections, scenarioIds };
}

/** The names come from the upload and go to a shell, so only plain ones are repeated. */
function describeRetest(run: Run, scenarioIds: readonly string[]): string {
  if (run.format !== rook.id) {
    return `Run the tests again with the tool that made this run, and store its results with \`rookery import\`. Then \`rookery compare ${run.id} NEW_RUN\` must show these scenarios as fixed, and none as regressed.`;
  }
  const flag = (name: string, values: readonly (string | null)[]): string =>
    values.length <= MAX_RETESTED && values.every((value) => /^\w[\w.-]{0,99}$/.test(value ?? ''))
      ? ` --${name} ${values.join()}`
      : '';
  const whole = `rookery run${flag('entity', [run.agent])}${flag('profile', [run.profile_id])}`;
  const commands = new Set([whole + flag('only', scenarioIds), whole]);
  return paragraphs(
    "From the agent's workspace, run this. Each command must exit 0.",
    ['```sh', ...commands, '```'].join('\n'),
  );
}
