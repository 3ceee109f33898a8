package io.tenon.connect.it.debezium;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.localstack.database.Database;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Change events as the real Debezium writes them, with the lookup on the source's side. */
class DebeziumIT {
  private static final String TABLES =
      """
      CREATE EXTENSION hstore; CREATE TYPE mood AS ENUM ('up', 'down');
      CREATE TABLE customers AS SELECT 7 AS id, 'Acme' AS name;
      CREATE TABLE source (
        id int PRIMARY KEY, customer_id int, n int2, price numeric(8,2), exact numeric, ratio real, flag bool,
        day date, opens time, zoned_time timetz, local timestamp, zoned timestamptz, span interval, token uuid,
        feeling mood, address inet, place point, never timestamp,
        body text, doc jsonb, photo bytea, tags text[], counts int[], tokens uuid[], pairs hstore,
        readings real[]);
      ALTER TABLE source ALTER body SET STORAGE EXTERNAL, ALTER doc SET STORAGE EXTERNAL,
        ALTER photo SET STORAGE EXTERNAL, ALTER tags SET STORAGE EXTERNAL, ALTER counts SET STORAGE EXTERNAL,
        ALTER tokens SET STORAGE EXTERNAL, ALTER pairs SET STORAGE EXTERNAL, ALTER readings SET STORAGE EXTERNAL;
      CREATE TABLE t (LIKE source INCLUDING INDEXES, name text)
      """;
  private static final String INSERT =
      """
      INSERT INTO source SELECT %d, 7, 1, 19.90, 1.000000000000000000001, 0.1, true,
        '2024-03-01', '10:00:00.123456', '10:00:00+00', '2024-03-01 10:00:00.123456', '2024-03-01 10:00:00.123456+02',
        '01:02:03.5', gen_random_uuid(), 'up', '192.0.2.1', '(1.5,2)', 'infinity',
        big, jsonb_build_object('k', big), big::bytea, ARRAY[big], array_fill(1, ARRAY[2000]),
        array_fill(gen_random_uuid(), ARRAY[500]), hstore('k', big)
      FROM repeat('x', 5000) big
      """;

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @ParameterizedTest
  @ValueSource(strings = {"envelope", "schemaless", "avro"})
  void copyFollowsEveryTypeAndKeepsUnchangedLargeValues(String form) {
    Database database = cluster.database;
    database.execute(TABLES);
    database.execute(INSERT.formatted(1));
    String topic = cluster.name + ".public.source";
    TOPICS.create(topic, 1);
    WORKER.api().submit(cluster.name + "-source", cluster.withLookup(source(form)));
    Map<String, String> sink = cluster.sink("topics=" + topic, "epoch.unit=microseconds");
    sink.putAll(converters(form));
    WORKER.api().submit(cluster.name, sink);
    cluster.awaitCommitted(WORKER, 1);

    database.execute(INSERT.formatted(2) + ";" + INSERT.formatted(3));
    database.execute("UPDATE source SET n = 2");
    database.execute("DELETE FROM source WHERE id = 2");
    cluster.awaitCommitted(WORKER, 8);
    assertThat(cluster.deadLetters())
        .extracting(record -> SharedCluster.header(record, "exception.message"))
        .isEmpty();
    assertThat(database.rows("TABLE t ORDER BY id"))
        .hasSize(2)
        .isEqualTo(database.rows("SELECT *, 'Acme' FROM source ORDER BY id"));

    // A new key comes as a delete, a tombstone, and a create that lacks the large values.
    database.execute("UPDATE source SET id = 4 WHERE id = 3");
    cluster.awaitCommitted(WORKER, 11);
    assertThat(cluster.deadLetters()).isEmpty();
    assertThat(database.rows("TABLE t ORDER BY id"))
        .isEqualTo(database.rows("SELECT *, 'Acme' FROM source ORDER BY id"));

    // Debezium has no marker for an unchanged array of floats, so the source must log the whole
    // row.
    database.execute("ALTER TABLE source REPLICA IDENTITY FULL");
    database.execute("UPDATE source SET readings = array_fill(0.5, ARRAY[2000]) WHERE id = 1");
    database.execute("UPDATE source SET n = 3 WHERE id = 1");
    cluster.awaitCommitted(WORKER, 13);

    assertThat(database.rows("SELECT n, cardinality(readings) FROM t WHERE id = 1"))
        .containsExactly("3|2000");
  }

  private static Map<String, String> converters(String form) {
    return form.equals("avro") ? SharedCluster.avro() : SharedCluster.json(form.equals("envelope"));
  }

  private Map<String, String> source(String form) {
    Map<String, String> source = cluster.debezium("source");
    source.putAll(converters(form));
    return SharedCluster.with(
        source, "decimal.handling.mode=" + (form.equals("schemaless") ? "string" : "precise"));
  }
}
