import type { Rows, Tx } from '#platform';
import { type ModelCall, toCredits } from '#protocol';

/** Oldest first. */
export function readModelCalls(tx: Tx, ids: readonly string[]): Promise<Rows.ModelCall[]> {
  return tx.modelCall.findMany({ where: { id: { in: [...ids] } }, orderBy: { id: 'asc' } });
}

/** Empties a project's cache of all but the replies that a judgement rests on. */
export async function forgetModelCalls(tx: Tx, projectId: string): Promise<void> {
  await tx.$executeRaw`SELECT forget_model_calls(${projectId}::uuid)`;
}

export function presentModelCall(row: Rows.ModelCall): ModelCall {
  return {
    id: row.id,
    provider: row.provider,
    model: row.model,
    prompt_version: row.promptVersion,
    input_tokens: row.inputTokens,
    output_tokens: row.outputTokens,
    credits: toCredits(Number(row.charged)),
    finish_reason: row.finishReason,
    raw_reply: row.rawReply,
    created_at: row.createdAt.toISOString(),
  };
}
