import { type FixDecision, FixReview, FixTask, HostedComparison, Id } from '#protocol';
import { compareReceipts, writeFixTask } from '#twin';
import type { CommandResult, Context } from '../../context.js';
import { clip, plain, table } from '../../output/text.js';
import { route, Server } from '../../server/server.js';
import { receiptLink, type ReceiptSyncOptions, resolveHostedReceipt } from './hosted-receipt.js';
import {
  findReceiptFile,
  requireReceiptFile,
  verifyReceiptFile,
} from '../../workspace/receipt-files.js';
import { requireProject } from './receipt-project.js';
import { comparisonText } from './show-receipt.js';

type Names = readonly [before: string, after: string];

export interface ReviewOptions extends ReceiptSyncOptions {
  note: string;
}

/** Files are compared here, and nothing is sent. Hosted ids are compared by the server. */
export async function twinCompare(
  context: Context,
  before: string,
  after: string,
): Promise<CommandResult> {
  const verify = (name: string): ReturnType<typeof verifyReceiptFile> =>
    verifyReceiptFile(requireReceiptFile(context.cwd, name));
  const comparison = [before, after].every((name) => isHostedId(context, name))
    ? await Server.connect(context).get(HostedComparison, route`/v1/receipts/${after}/comparison`, {
        before,
      })
    : compareReceipts(verify(before), verify(after));
  context.out.say(comparisonText(comparison));
  return { ok: true, ...comparison };
}

export async function twinTask(context: Context, name: string): Promise<CommandResult> {
  const { markdown } = isHostedId(context, name)
    ? await Server.connect(context).get(FixTask, route`/v1/receipts/${name}/task`)
    : { markdown: writeFixTask(verifyReceiptFile(requireReceiptFile(context.cwd, name))) };
  context.out.say(markdown.split('\n').map(plain).join('\n').trimEnd());
  return { ok: true, markdown };
}

export async function reviewFix(
  context: Context,
  decision: FixDecision,
  names: Names,
  options: ReviewOptions,
): Promise<CommandResult> {
  const { receipt: before } = await resolveHostedReceipt(context, names[0], options);
  const { receipt: after, project } = await resolveHostedReceipt(context, names[1], options);
  const digests = { before_digest: before.tree, after_digest: after.tree };
  const path = route`/v1/receipts/${after.id}/reviews`;
  const body = { before: before.id, ...digests, decision, note: options.note };
  const review = await project.server.post(FixReview, path, body);
  context.out.say(plain(`The fix from ${before.local_id} to ${after.local_id} is ${decision}.`));
  if (review.self_review) {
    context.out.say('You uploaded the fix, so this is marked as a self-review.');
  }
  context.out.say(`${receiptLink(project.server, after.id)}?before=${before.id}`);
  return { ok: true, review };
}

export async function listReviews(context: Context): Promise<CommandResult> {
  const project = await requireProject(context);
  const reviews = await project.server.list(FixReview, project.path('/fix-reviews'));
  const rows = reviews.map(
    ({ created_at: when, decision, before, after, reviewer, note, self_review: isOwn }) => [
      ...[when, decision, before, after],
      clip(reviewer.name, 40) + (isOwn ? ' (self-review)' : ''),
      clip(note, 60),
    ],
  );
  const head = ['when', 'decision', 'before', 'after', 'reviewer', 'note'];
  context.out.say(rows.length > 0 ? table(head, rows) : 'No fix has been reviewed.');
  return { ok: true, reviews };
}

function isHostedId({ cwd }: Context, name: string): boolean {
  return Id.safeParse(name).success && findReceiptFile(cwd, name) === null;
}
