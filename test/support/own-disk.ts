// An instance on a disk that a test can fill.
import { appendFile, appendFileSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { SERVER_MAIN } from '../../apps/server/launcher/paths.js';
import { READY } from './instance.ts';
import { mustRun, scratchFolder, start } from './processes.ts';

const MORE = Buffer.alloc(1024 * 1024);
const ROOMY = '50%';

/** The disk is a mount in memory that only the instance sees, and that ends with it. */
export async function startOnOwnDisk(env = {}) {
  const disk = scratchFolder('disk');
  const script = `mount -t tmpfs -o size=${ROOMY} disk "$0" && exec "$@"`;
  const server = [process.execPath, SERVER_MAIN, 'up'];
  const args = ['--map-root-user', '--mount', 'sh', '-c', script, disk, ...server];
  const running = start('unshare', args, { env: { PORT: '0', ROOKERY_DATA_DIR: disk, ...env } });
  const [, url] = await running.printed(READY);
  const { pid } = running.child;
  const dataDir = `/proc/${pid}/root${disk}`;
  const filler = join(dataDir, 'filler');
  const resize = (size) =>
    mustRun('nsenter', [
      ...['--target', `${pid}`, '--user', '--mount', '--preserve-credentials'],
      ...['mount', '--options-mode=ignore', '-o', `remount,size=${size}`, disk],
    ]);

  /** Also takes whatever a service frees later. Gives the way to make room again. */
  async function fillDisk() {
    const { blocks, bfree, bsize } = statfsSync(dataDir);
    await resize((blocks - bfree) * bsize + 40 * MORE.length);
    try {
      for (;;) appendFileSync(filler, MORE);
    } catch (error) {
      if (error.code !== 'ENOSPC') throw error;
    }
    const topUp = setInterval(() => appendFile(filler, MORE, () => {}), 20).unref();
    return async () => {
      clearInterval(topUp);
      await resize(ROOMY);
      rmSync(filler);
    };
  }
  return { ...running, url, dataDir, fillDisk };
}
