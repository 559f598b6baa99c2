import { expediteJudging, isJudgingUnderWay } from '#judging';
import type { Tx } from '#platform';
import type { GateReadiness } from '#protocol';
import { expediteVerification, listOtherVersions, underCurrentRules } from '#runs';
import type { Choice } from './choose-runs.js';

/** Whoever asks is waiting, so what is not ready goes before the rest of the org's work. */
export async function findReadiness(tx: Tx, { chosen }: Choice): Promise<GateReadiness> {
  const readiness = { runs: chosen.length, verifying: false, judging: false };
  for (const { run, revision } of chosen) {
    const versions = [
      await underCurrentRules(tx, revision),
      ...(await listOtherVersions(tx, run, revision)),
    ];
    const pending = versions.filter(({ verification }) => verification === 'pending');
    await expediteVerification(
      tx,
      pending.map(({ id }) => id),
    );
    readiness.verifying ||= pending.length > 0;
    if (await isJudgingUnderWay(tx, run, revision.id)) {
      await expediteJudging(tx, run, revision.id);
      readiness.judging = true;
    }
  }
  return readiness;
}
