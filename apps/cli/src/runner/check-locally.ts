import { createContext, Script } from 'node:vm';
import {
  checkCase,
  evaluatePattern,
  type FileSource,
  PATTERN_TIME_LIMIT_MS,
  type PatternAnswer,
  type PatternRunner,
  withoutModel,
} from '#core';
import { loadTrialRecords, toTrialCase, trialFolderOfPath } from '#formats';
import { batches, groupBy, type JudgedCriterion, sumBy, MIB } from '#protocol';
import { errorCodeOf } from '#protocol/node';

/** Even an idle machine does not give a process every millisecond. */
const ENOUGH_WORK_MS = 0.9 * PATTERN_TIME_LIMIT_MS;

/** Judges trials of a run on this machine, by the same checks as the server but with no model. */
export async function checkLocally(
  source: FileSource,
  trialFolders: readonly string[],
): Promise<Map<string, JudgedCriterion[]>> {
  const runPattern = createPatternRunner();
  const evidence = groupBy(source.files, ({ path }) => trialFolderOfPath(path));
  const weigh = (id: string): number => sumBy(evidence.get(id) ?? [], ({ size }) => size);
  const judged = new Map<string, JudgedCriterion[]>();
  for (const batch of batches(trialFolders, { maxItems: 500, maxWeight: 16 * MIB, weigh })) {
    for (const one of await loadTrialRecords(source, batch)) {
      judged.set(one.folder, withoutModel(await checkCase(toTrialCase(one), runPattern)));
    }
  }
  return judged;
}

/** `node:vm` is no sandbox here: it is what can interrupt a regular expression in this thread. */
export function createPatternRunner(): PatternRunner {
  const script = new Script('evaluate(task)');
  const context = createContext({ evaluate: evaluatePattern });
  return (task) => {
    context.task = task;
    // Its limit is by the clock. If a busy machine left the pattern too little of that, it gets more.
    for (let timeout = PATTERN_TIME_LIMIT_MS; ; timeout *= 2) {
      const before = process.cpuUsage();
      try {
        return Promise.resolve(script.runInContext(context, { timeout }) as PatternAnswer);
      } catch (error) {
        if (errorCodeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      }
      const { user, system } = process.cpuUsage(before);
      if ((user + system) / 1000 >= ENOUGH_WORK_MS) return Promise.resolve({ kind: 'timeout' });
    }
  };
}
