import { type SuiteScenario, whyNotRunnable } from '#formats';
import { Retirements } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { clip, count, plain, table } from '../../output/text.js';
import { markExcluded } from '../../runner/mark-excluded.js';
import { Suite } from '../../runner/suite.js';
import { requireHostedProject } from '../choose-hosted-project.js';

export function listScenarios(context: Context): CommandResult {
  const scenarios = Suite.open(context).readScenarios([]).map(present);
  const rows = scenarios.map((one) =>
    [one.local_id, one.class ?? '', one.category ?? '', one.title ?? '', one.why ?? 'yes'].map(
      (text) => clip(text, 60),
    ),
  );
  const head = ['Scenario', 'Class', 'Category', 'Title', 'Runs'];
  context.out.say(rows.length === 0 ? 'The agent has no scenario.' : table(head, rows));
  return { ok: true, scenarios };
}

export function checkScenarios(context: Context): CommandResult {
  const suite = Suite.open(context);
  const scenarios = suite.listScenarios().map(present);
  const problems = suite.findProblems();
  for (const { file, line, message } of problems) {
    context.out.say(plain(`${suite.resolve(file)}:${line}: ${message}`));
  }
  context.out.say(
    `${count(problems.length, 'problem')} in ${count(scenarios.length, 'scenario')}.`,
  );
  return { ok: problems.length === 0, scenarios, problems };
}

export async function markScenarios(
  context: Context,
  ids: readonly string[],
  excluded: boolean,
): Promise<CommandResult> {
  const suite = Suite.open(context);
  await markExcluded(suite, ids, excluded);
  const marked = suite.listScenarios().filter(({ id }) => ids.includes(id));
  const scenarios = marked.map(present);
  for (const { local_id: id, why } of scenarios) {
    context.out.say(plain(why === null ? `${id} will run.` : `${id} will not run. ${why}`));
  }
  if (excluded) {
    context.out.say(
      'If the default branch runs it, the gate blocks until `rookery scenarios retire`.',
    );
  }
  return { ok: true, scenarios };
}

export async function retireScenarios(
  context: Context,
  ids: readonly string[],
  { reason }: { reason: string },
): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const body = { agent: context.options.entity, scenario_ids: ids, reason };
  const { retired } = await project.server.post(Retirements, project.path('/retirements'), body);
  for (const { agent, scenario_id: id } of retired) {
    context.out.say(plain(`${id} of ${agent} is retired: a commit may delete or exclude it.`));
  }
  return { ok: true, retired };
}

interface Listed extends Pick<SuiteScenario, 'title' | 'class' | 'category' | 'tags' | 'file'> {
  local_id: string;
  runnable: boolean;
  why: string | null;
}

function present(scenario: SuiteScenario): Listed {
  const { id, title, category, tags, file } = scenario;
  const why = whyNotRunnable(scenario);
  return {
    local_id: id,
    title,
    class: scenario.class,
    category,
    tags,
    file,
    runnable: why === null,
    why,
  };
}
