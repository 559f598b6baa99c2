import { type Command, Option } from 'commander';
import { Role } from '#protocol';
import type { Invoke } from '../../context.js';
import { wholeNumber } from '../options.js';
import { doctor } from './doctor/doctor.js';
import { createInvitation, listInvitations, revokeInvitation } from './invitations.js';
import { login } from './login.js';
import { listLogins, switchLogin } from './logins.js';
import { logout } from './logout.js';
import { listSignIns, revokeSignIn } from './sign-ins.js';
import { authStatus } from './status.js';

export function addAuthCommands(program: Command, run: Invoke): void {
  addLoginCommands(program, run);
  addInvitationCommands(program.command('invite'), run);
  addSignInCommands(program.command('sign-in'), run);
}

function addLoginCommands(program: Command, run: Invoke): void {
  program
    .command('login')
    .description('sign in, by approving a code in a browser')
    .option('--url <url>', 'the server (default: ROOKERY_URL, else the last one used)')
    .option('--org <slug>', 'the org (default: choose in the browser)')
    .option('--no-browser', 'only print the link')
    .option('--with-token', 'store a token from standard input instead')
    .action(run(login));

  program
    .command('logout')
    .description('revoke the current login and remove it from this machine')
    .option('--all', 'every stored login')
    .action(run(logout));

  const auth = program.command('auth').description('check and choose among logins');
  for (const command of [auth.command('status').alias('whoami'), program.command('whoami')]) {
    command
      .description('ask the server who you are, and what you may do')
      .option('--strict', 'exit 1 if the server cannot be reached')
      .action(run(authStatus));
  }
  auth
    .command('list')
    .description('list the logins stored on this machine')
    .action(run(listLogins));
  auth
    .command('switch')
    .description('use the stored login of another org')
    .argument('<org>', 'its slug')
    .option('--url <url>', 'its server, if the slug is on several')
    .action(run(switchLogin));

  program
    .command('doctor')
    .description('check the workspace, server, clock and credential, and say how to mend each')
    .action(run(doctor));
}

function addInvitationCommands(invite: Command, run: Invoke): void {
  invite.description('invite people to the org');
  invite
    .command('create')
    .description('make a single-use link for someone to join by')
    .argument('<email>', 'their address')
    .addOption(new Option('--role <role>', 'their role').choices(Role.options).default('member'))
    .option('--days <count>', 'how long the link is valid (default: 7)', wholeNumber)
    .action(run(createInvitation));
  invite.command('list').description('list the open invitations').action(run(listInvitations));
  invite
    .command('revoke')
    .description('revoke an invitation')
    .argument('<email>', 'the invited address, or the id')
    .action(run(revokeInvitation));
}

function addSignInCommands(signIn: Command, run: Invoke): void {
  signIn.description('list and end the sign-ins of browsers and CLIs');
  signIn
    .command('list')
    .description('list your sign-ins to the org')
    .option('--all', "every member's (for admins)")
    .action(run(listSignIns));
  signIn
    .command('revoke')
    .description('end a sign-in')
    .argument('<id>', 'its id')
    .action(run(revokeSignIn));
}
