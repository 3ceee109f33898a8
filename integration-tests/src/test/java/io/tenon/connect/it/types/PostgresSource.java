package io.tenon.connect.it.types;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.Postgres;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A PostgreSQL server with PostGIS and pgvector, as the source of {@code postgres.txt}. */
final class PostgresSource implements AfterEachCallback {
  private static final String DEFINITIONS =
      """
      CREATE EXTENSION postgis; CREATE EXTENSION vector; CREATE EXTENSION hstore;
      CREATE EXTENSION ltree; CREATE EXTENSION citext;
      CREATE TYPE mood AS ENUM ('up', 'a, "b"'); CREATE DOMAIN positive AS int CHECK (VALUE > 0)
      """;

  private final SharedCluster cluster;
  private final Postgres server = STACK.startPostgresWithExtensions();
  private final Database database = server.createDatabase("types");

  PostgresSource(SharedCluster cluster) {
    this.cluster = cluster;
    database.execute(DEFINITIONS);
  }

  /** The source's database, which may be a target too. */
  TypeStore store() {
    return new PostgresStore(database);
  }

  /** Stores the values, and starts Debezium for each of the routes. */
  TypeRun capturedBy(TypeRoute... routes) {
    TypeRun run = new TypeRun(cluster, WORKER, new SourceValues("postgres.txt"), database, store());
    database.execute("CREATE PUBLICATION dbz_publication FOR TABLE source");
    for (TypeRoute route : routes) {
      run.capture(route, "public", this::debezium);
    }
    return run;
  }

  private Map<String, String> debezium(String name) {
    return cluster.debezium(
        "source",
        "database.port=" + server.port(),
        "database.dbname=" + database.name(),
        "slot.name=" + name,
        "topic.prefix=" + name,
        "include.unknown.datatypes=true");
  }

  /** The connectors go first, because a server waits for its replication clients when it stops. */
  @Override
  public void afterEach(ExtensionContext context) {
    WORKER
        .api()
        .call("GET", "/connectors", null)
        .forEach(connector -> WORKER.api().delete(connector.asText()));
    database.close();
    server.stop();
  }
}
