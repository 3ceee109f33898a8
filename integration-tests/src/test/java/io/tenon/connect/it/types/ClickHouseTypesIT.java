package io.tenon.connect.it.types;

import static io.tenon.connect.it.types.TypeRoute.AVRO;
import static io.tenon.connect.it.types.TypeRoute.SCHEMALESS;
import static io.tenon.connect.it.types.TypeRoute.TYPED;

import io.tenon.connect.it.fixture.SharedCluster;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The extreme values of PostgreSQL's types, with those of PostGIS and pgvector, into ClickHouse.
 */
@Tag("installed-servers")
@Tag("campaign")
class ClickHouseTypesIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();
  @RegisterExtension final PostgresSource source = new PostgresSource(cluster);

  @Test
  void eachValueLandsWholeOrIsRefused() {
    TypeStore target = new ClickHouseDatabase(cluster);
    source
        .capturedBy(TYPED, AVRO, SCHEMALESS)
        .into(target, "postgres-into-clickhouse.txt", TYPED, AVRO, SCHEMALESS)
        .into(target, "postgres-into-created-clickhouse.txt", TYPED)
        .check();
  }
}
