import { Get } from '@nestjs/common';
import { ApiController, Responds } from '#platform';
import { type Page, pageOf, Permission, PermissionRule, PERMISSIONS } from '#protocol';
import { Authenticated } from './declare-access.js';

@ApiController('Identity', 'v1/permissions')
export class PermissionsController {
  @Get()
  @Authenticated()
  @Responds('Every permission, and who may hold it', pageOf(PermissionRule))
  list(): Page<PermissionRule> {
    const items = Permission.options.map((permission) => {
      const { summary, roles, holders } = PERMISSIONS[permission];
      return { permission, summary, roles: [...roles], holders };
    });
    return { items, next_cursor: null };
  }
}
