import { Command, Option } from 'commander';
import manifest from '#package' with { type: 'json' };
import { addAdminCommands } from './commands/admin/index.js';
import { addAuthCommands } from './commands/auth/index.js';
import { addAuthoringCommands } from './commands/authoring/index.js';
import { addCodingAgentCommands } from './commands/coding-agents/index.js';
import { addCreditCommands } from './commands/credits/index.js';
import { addEvidenceCommands } from './commands/evidence/index.js';
import { addGateCommands } from './commands/gate/index.js';
import { addImportCommand } from './commands/import/index.js';
import { addJudgeCommands } from './commands/judge/index.js';
import { addLifecycleCommands } from './commands/lifecycle/index.js';
import { addRunCommands } from './commands/run/index.js';
import { addScenarioCommands } from './commands/scenarios/index.js';
import { addSearchCommand } from './commands/search/index.js';
import { addTrendCommands } from './commands/trends/index.js';
import { addTwinCommands } from './commands/twin/index.js';
import { addUiCommands } from './commands/ui/index.js';
import type { Invoke } from './context.js';
import { HELP_GROUPS } from './help/groups.js';
import { addHelp } from './help/help.js';
import { refuseRepeatedFlags } from './help/repeated-flags.js';

export function createProgram(run: Invoke): Command {
  const program = new Command('rookery')
    .description('Tests AI agents, keeps the evidence, and decides whether a commit may ship')
    .version(manifest.version)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .option('--json', 'write NDJSON events, the last of them the result')
    .option('--project <id>', 'the project, by id, folder or name')
    .option(
      '--entity <id>',
      'one agent of the project (also --agent); `gate` takes several',
      collect,
    )
    .addOption(new Option('--agent <id>').argParser(collect).hideHelp())
    .hook('preAction', (root, command) => {
      if (command.name() === 'gate' || listEntities(root).length < 2) return;
      root.error('error: only `gate` takes more than one --entity');
    });

  addAuthCommands(program, run);
  addEvidenceCommands(program, run);
  addAuthoringCommands(program, run);
  addImportCommand(program, run);
  addRunCommands(program, run);
  addScenarioCommands(program, run);
  addJudgeCommands(program, run);
  addGateCommands(program, run);
  addTrendCommands(program, run);
  addSearchCommand(program, run);
  addCodingAgentCommands(program, run);
  addTwinCommands(program, run);
  addUiCommands(program, run);
  addCreditCommands(program, run);
  addAdminCommands(program, run);
  addLifecycleCommands(program, run);
  addHelp(program, HELP_GROUPS);
  refuseRepeatedFlags(program);
  return program;
}

export function listEntities(program: Command): string[] {
  const { entity = [], agent = [] } = program.opts<{ entity?: string[]; agent?: string[] }>();
  return [...new Set([...entity, ...agent])];
}

function collect(id: string, earlier: string[] = []): string[] {
  return [...earlier, id];
}
