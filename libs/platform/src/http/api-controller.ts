import { applyDecorators, Controller } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';

/** Routes below `path`, which the OpenAPI document lists under `heading`. */
export function ApiController(heading: string, path = '/'): ClassDecorator {
  return applyDecorators(Controller(path), ApiTags(heading));
}
