import { Injectable } from '@nestjs/common';
import { Config, type Rows, type Tx } from '#platform';
import { AppError, concatBytes, RECEIPT_FILE } from '#protocol';
import { readTreeFile, type StoredFile, TreeReader } from '#sync';
import { findSizeProblem, unrecognised, type VerifiedReceipt, verifyReceipt } from '#twin';

export interface StoredReceipt {
  row: Rows.Receipt;
  file: StoredFile;
}

export async function withFile(tx: Tx, row: Rows.Receipt): Promise<StoredReceipt> {
  return { row, file: await readTreeFile(tx, row.treeId, RECEIPT_FILE) };
}

export function purgedReceipt(): VerifiedReceipt {
  return unrecognised('It was purged.');
}

/** Grades a receipt from its stored bytes. */
@Injectable()
export class ReceiptReader {
  constructor(
    private readonly config: Config,
    private readonly trees: TreeReader,
  ) {}

  async verify(stored: StoredReceipt): Promise<VerifiedReceipt> {
    const read = await this.read(stored);
    return read instanceof Uint8Array ? verifyReceipt(read, this.config.limits) : read;
  }

  /** Its bytes, or what stands for a receipt that is too large or purged. */
  async read({ row, file }: StoredReceipt): Promise<Uint8Array | VerifiedReceipt> {
    const tooLarge = findSizeProblem(file.size, this.config.limits);
    if (tooLarge !== null) return unrecognised(tooLarge);
    const project = { id: row.projectId, orgId: row.orgId };
    try {
      const pieces: Uint8Array[] = [];
      const whole = { start: 0, end: file.size - 1 };
      for await (const piece of this.trees.stream(project, file, whole)) pieces.push(piece);
      return concatBytes(pieces);
    } catch (error) {
      if (error instanceof AppError && error.code === 'file_purged') return purgedReceipt();
      throw error;
    }
  }
}
