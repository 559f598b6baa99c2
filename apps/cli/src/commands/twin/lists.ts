import { HostedReceipt } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { plain } from '../../output/text.js';
import { receiptLink, type ReceiptSyncOptions, resolveHostedReceipt } from './hosted-receipt.js';
import { requireProject } from './receipt-project.js';
import { checkTable, paragraphs, reasonList, receiptTable, verdictLine } from './show-receipt.js';

export async function listReceipts(
  context: Context,
  { limit }: { limit?: number },
): Promise<CommandResult> {
  const project = await requireProject(context);
  const receipts = await project.server.list(HostedReceipt, project.path('/receipts'), {}, limit);
  context.out.say(receipts.length > 0 ? receiptTable(receipts) : 'The project has no receipt.');
  return { ok: true, receipts };
}

export async function reportReceipt(
  context: Context,
  name: string,
  options: ReceiptSyncOptions,
): Promise<CommandResult> {
  const { project, receipt } = await resolveHostedReceipt(context, name, options);
  const { grade, locked_grade: locked, locked_spec: lock, findings } = receipt;
  context.out.say(
    paragraphs(
      receiptTable([receipt]),
      grade && checkTable(grade),
      lock && locked && `By the locked spec ${plain(lock.name)}:\n${checkTable(locked)}`,
      `${verdictLine(receipt.result ?? 'pending', locked ?? grade)}\n${reasonList(receipt.reasons)}`,
      findings.length > 0 && `Findings:\n${reasonList(findings)}`,
      receiptLink(project.server, receipt.id),
    ),
  );
  return { ok: true, receipt };
}
