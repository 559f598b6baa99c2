import { publishNews } from '#events';
import type { Logger, Tx } from '#platform';
import type { Decision, GateSettingChanges } from '#protocol';
import { tellRegressions, tellRemovals, tellVerdict, VERDICT_EVENTS } from './decision-news.js';
import { findRegressions } from './find-regressions.js';

interface Decided {
  orgId: string;
  decision: Decision;
  tighten: GateSettingChanges;
}

/** Tells the webhooks. Whatever goes wrong here is undone and logged, and the decision stands. */
export async function announceDecision(
  tx: Tx,
  logger: Logger,
  { orgId, decision, tighten }: Decided,
): Promise<void> {
  const scope = { orgId, projectId: decision.project_id };
  await tx.$executeRaw`SAVEPOINT announce`;
  try {
    await publishNews(tx, scope, VERDICT_EVENTS, () => tellVerdict(decision, tighten));
    if (decision.decision === 'pass') return;
    await publishNews(tx, scope, ['retirement.needed'], () => tellRemovals(decision));
    await publishNews(tx, scope, ['regression.found'], async () =>
      tellRegressions(decision, await findRegressions(tx, decision)),
    );
  } catch (err) {
    await tx.$executeRaw`ROLLBACK TO SAVEPOINT announce`;
    logger.pino.error({ err, org_id: orgId, decision_id: decision.id }, 'decision not announced');
  }
}
