import { Param } from '@nestjs/common';
import { z } from 'zod';
import { Id, MemberParams, Name, ProjectParams, ReceiptParams, RunParams, Text } from '#protocol';

/** Makes a decorator that gives a route the checked value of `:name` in its path. */
export function pathParam(name: string, rule: z.ZodType<string>): () => ParameterDecorator {
  // Checked as the field of an object, so that a refusal names it.
  const schema = z.object({ [name]: rule }).transform((params) => params[name]);
  return () => Param({ schema });
}

export const MemberId = pathParam('member', MemberParams.shape.member);
export const ProjectId = pathParam('project', ProjectParams.shape.project);
export const RunId = pathParam('run', RunParams.shape.run);
export const DecisionId = pathParam('decision', Name);
export const ReceiptId = pathParam('receipt', ReceiptParams.shape.receipt);
export const InvitationName = pathParam(
  'invitation',
  Text.describe('Its id, or the invited address'),
);
export const SignInId = pathParam('sign_in', Id);
