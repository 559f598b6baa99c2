import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { findMicromamba } from './micromamba.js';
import { TOOLCHAIN } from './paths.js';
import { ensure, runQuietly, stampedStep } from './steps.js';

const NODE_MAJOR = 24;

/** For the build and the server. The CLI runs on an older one. */
export const IS_NODE_TOO_OLD = parseInt(process.versions.node) < NODE_MAJOR;
export const NODE = { name: 'node', packages: [`nodejs=${NODE_MAJOR}`] };

export const SERVICES = {
  name: 'services',
  packages: [...NODE.packages, 'postgresql=18.6', 'valkey-server=9.1.0', 'garage=2.2.0'],
};

/**
 * Installs programs from conda-forge into a folder of their own.
 * @param {{ name: string, packages: string[] }} environment
 * @returns {Promise<string>} the folder of the programs
 */
export async function ensureEnvironment({ name, packages }) {
  const prefix = join(TOOLCHAIN, name);
  // An environment has its own path built in, so a moved checkout needs a new one.
  const mark = { file: join(prefix, '.rookery-stamp'), stamp: [prefix, ...packages].join('\n') };
  await ensure(
    stampedStep(`Installing ${packages.join(', ')} from conda-forge`, mark, async () => {
      const micromamba = await findMicromamba(TOOLCHAIN);
      rmSync(prefix, { recursive: true, force: true });
      const options = [
        '--yes',
        '--prefix',
        prefix,
        '--override-channels',
        '--channel',
        'conda-forge',
      ];
      const env = { MAMBA_ROOT_PREFIX: join(TOOLCHAIN, 'mamba'), ...process.env };
      runQuietly(micromamba, ['create', ...options, ...packages], env);
    }),
  );
  return join(prefix, 'bin');
}
