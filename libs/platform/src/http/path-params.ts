import { Param } from '@nestjs/common';
import { z } from 'zod';
import { Name, ProjectParams, ReceiptParams, RunParams } from '#protocol';

/** Makes a decorator that gives a route the checked value of `:name` in its path. */
export function pathParam(name: string, rule: z.ZodType<string>): () => ParameterDecorator {
  // Checked as the field of an object, so that a refusal names it.
  const schema = z.object({ [name]: rule }).transform((params) => params[name]);
  return () => Param({ schema });
}

export const ProjectId = pathParam('project', ProjectParams.shape.project);
export const RunId = pathParam('run', RunParams.shape.run);
export const DecisionId = pathParam('decision', Name);
export const ReceiptId = pathParam('receipt', ReceiptParams.shape.receipt);
