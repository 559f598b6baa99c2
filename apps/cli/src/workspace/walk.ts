import { existsSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import type { ListedFile } from '#core';
import { isNeverSent } from '#formats';
import { joinPath, type Warning } from '#protocol';

export interface Walked {
  files: ListedFile[];
  /** Of each file, in the same order. */
  stats: Stats[];
  /** With paths from the folder that was walked. */
  warnings: Warning[];
}

export interface WalkOptions {
  inRun: boolean;
  /** Whether an entry is another tree's to list. */
  isElsewhere?: (path: string, isFolder: boolean) => boolean;
}

/** Lists what may be sent from a folder. Synchronous calls are several times faster on small files. */
export function walk(root: string, { inRun, isElsewhere }: WalkOptions): Walked {
  const walked: Walked = { files: [], stats: [], warnings: [] };
  const folders = [''];
  for (const folder of folders) {
    for (const entry of readdirSync(`${root}/${folder}`, { withFileTypes: true })) {
      const path = joinPath(folder, entry.name);
      const isFolder = entry.isDirectory();
      if (isElsewhere?.(path, isFolder)) continue;
      if (isNeverSent(path, { inRun, isFolder })) {
        // Elsewhere these are Rook's own private files; in a run they may be missed as evidence.
        if (inRun) {
          walked.warnings.push({
            path,
            code: 'never_sent',
            message: 'Files of this name are never sent.',
          });
        }
      } else if (entry.name.includes('\ufffd') && !existsSync(`${root}/${path}`)) {
        walked.warnings.push({
          path,
          code: 'never_sent',
          message: 'Its name is not UTF-8. Rename it to have it sent.',
        });
      } else if (isFolder) {
        folders.push(path);
      } else if (entry.isFile()) {
        const stats = lstatSync(`${root}/${path}`);
        walked.files.push({ path, size: stats.size });
        walked.stats.push(stats);
      } else {
        walked.warnings.push({
          path,
          code: 'never_sent',
          message: 'It is a symlink or a special file, and is not followed.',
        });
      }
    }
  }
  return walked;
}

/** With paths from the workspace folder, for a folder that is at `path` in it. */
export function warningsAt(path: string, { warnings }: Walked): Warning[] {
  return warnings.map((warning) => ({ ...warning, path: joinPath(path, warning.path) }));
}
