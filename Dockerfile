FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev
COPY tsconfig.json tsconfig.build.json ./
COPY prisma prisma
COPY libs libs
COPY apps apps
RUN node apps/server/launcher/compile.js

FROM node:24-bookworm-slim
WORKDIR /app
ENV NODE_ENV=production
ENV ROOKERY_HOST=0.0.0.0
ENV ROOKERY_METRICS_PORT=9464
# As the launcher sets them: they keep spent buffers from piling up during a large transfer.
ENV NODE_OPTIONS=--max-semi-space-size=8
ENV MALLOC_MMAP_THRESHOLD_=400000
COPY package.json ./
COPY prisma/migrations prisma/migrations
COPY docker/init-store.mjs docker/
COPY docker/rookery-server bin/
COPY --from=build /app/dist dist
ENV PATH=/app/bin:$PATH
USER 1000:1000
EXPOSE 4100 9464
ENTRYPOINT ["rookery-server"]
CMD ["api"]
