package io.tenon.connect.it.types;

import static io.tenon.connect.it.types.TypeRoute.AVRO;
import static io.tenon.connect.it.types.TypeRoute.LOOKUP;
import static io.tenon.connect.it.types.TypeRoute.SCHEMALESS;
import static io.tenon.connect.it.types.TypeRoute.SOURCE;
import static io.tenon.connect.it.types.TypeRoute.TYPED;

import io.tenon.connect.it.fixture.SharedCluster;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The extreme values of PostgreSQL's types, with those of PostGIS and pgvector, into PostgreSQL.
 */
@Tag("installed-servers")
class PostgresTypesIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();
  @RegisterExtension final PostgresSource source = new PostgresSource(cluster);

  @Test
  void eachValueLandsWholeOrIsRefused() {
    source
        .capturedBy(TYPED, SCHEMALESS)
        .into(source.store(), "postgres-into-postgres.txt", TYPED, SCHEMALESS, SOURCE, LOOKUP)
        .check();
  }

  @Test
  @Tag("campaign")
  void createdColumnsAndThoseOfOtherTypesHoldEachValueOrRefuseIt() {
    source
        .capturedBy(TYPED, AVRO)
        .into(source.store(), "postgres-into-postgres.txt", AVRO)
        .into(source.store(), "postgres-into-created-postgres.txt", TYPED)
        .into(source.store(), "postgres-into-other-postgres.txt", TYPED)
        .check();
  }
}
