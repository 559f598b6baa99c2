import { join } from 'node:path';
import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { z } from 'zod';
import { PACKAGE_ROOT, PROBLEM_MEDIA_TYPE, VERSION } from '#platform';
import { Problem } from '#protocol';

export function serveOpenApi(api: INestApplication, basePath = ''): void {
  SwaggerModule.setup('docs', api, () => describe(api, basePath), {
    jsonDocumentUrl: 'v1/openapi.json',
    raw: ['json'],
    customSiteTitle: 'Rookery API',
    customSwaggerUiPath: join(PACKAGE_ROOT, 'dist/server/swagger-ui'),
    // The default sends the document's address to a validator on another host.
    swaggerOptions: { validatorUrl: null },
  });
}

function describe(api: INestApplication, basePath: string): OpenAPIObject {
  const base = new DocumentBuilder()
    .setOpenAPIVersion('3.1.0')
    .setTitle('Rookery API')
    .setDescription('Stores AI-agent test evidence byte for byte, and recomputes what it claims.')
    .setVersion(VERSION)
    .addServer(basePath || '/')
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'opaque' })
    .addGlobalResponse({
      status: 'default',
      description: 'A refusal or a failure (RFC 9457)',
      content: { [PROBLEM_MEDIA_TYPE]: { schema: { $ref: '#/components/schemas/Problem' } } },
    })
    .build();
  const document = SwaggerModule.createDocument(api, base);
  Object.assign(document.components?.schemas ?? {}, { Problem: z.toJSONSchema(Problem) });
  return document;
}
