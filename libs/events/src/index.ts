export { EventJobsModule, EventsModule } from './events.module.js';
export { type News, publishEvent, publishNews } from './publish.js';
