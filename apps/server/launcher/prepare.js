import './require-unix.js';
import { delimiter } from 'node:path';
import { ensureBuild, ensureDatabaseClient, ensureDependencies } from './build.js';
import { IS_INSTALLED, PACKAGE_BINS } from './paths.js';
import { ensureEnvironment, IS_NODE_TOO_OLD, NODE, SERVICES } from './toolchain.js';

const NO_PHONING_HOME = {
  CHECKPOINT_DISABLE: '1',
  DO_NOT_TRACK: '1',
  SCARF_ANALYTICS: 'false',
};

/**
 * Installs and builds whatever is missing or out of date; an installed package is built already.
 * On a failure it says why and exits.
 * @param {{ withServices: boolean }} needs
 * @returns {Promise<NodeJS.ProcessEnv>} the environment to run the project's programs in
 */
export async function prepare({ withServices }) {
  try {
    const needed = withServices ? SERVICES : IS_NODE_TOO_OLD && NODE;
    const programs = needed ? [await ensureEnvironment(needed)] : [];
    const env = {
      ...process.env,
      ...NO_PHONING_HOME,
      PATH: [...programs, PACKAGE_BINS, process.env.PATH].join(delimiter),
      // Tests run the CLI on the user's own Node, not on the toolchain's.
      ROOKERY_USER_NODE: process.env.ROOKERY_USER_NODE ?? process.execPath,
    };
    if (IS_INSTALLED) return env;
    await ensureDependencies(env);
    await ensureDatabaseClient(env);
    await ensureBuild(env);
    return env;
  } catch (error) {
    console.error(`Set-up failed. ${error instanceof Error ? error.message : String(error)}`);
    process.exit(1);
  }
}
