import type { Command } from 'commander';
import { type Invoke, lazily } from '../../context.js';
import { listOf } from '../options.js';
import { task } from './task.js';

export function addCodingAgentCommands(program: Command, run: Invoke): void {
  program
    .command('task')
    .description("write a run's failures as a Fix & retest task for a coding agent")
    .argument('[run]', 'by a local or hosted id (default: the latest)')
    .option('--only <ids>', 'these scenarios, such as SC-001,SC-004', listOf, [])
    .action(run(task));

  program
    .command('mcp')
    .description('serve read-only tools to a coding agent, by MCP on standard input and output')
    .action(run(lazily(() => import('./mcp.js'), 'serveMcp')));
}
