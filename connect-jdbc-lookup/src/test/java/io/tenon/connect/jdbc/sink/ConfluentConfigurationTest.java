package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.math.BigDecimal;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Configurations and tables that were made for Confluent's sink. */
class ConfluentConfigurationTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "connection.attempts=3",
        "connection.backoff.ms=10000",
        "connection.ApplicationName=mine",
        "connection.stringtype=unspecified",
        "dialect.name=PostgreSqlDatabaseDialect",
        "dialect.name=GenericDatabaseDialect",
        "db.timezone=Europe/Oslo",
        "quote.sql.identifiers=NEVER",
        "table.types=TABLE, partitioned table,VIEW",
        "insert.mode=update;pk.mode=record_key",
        "insert.mode=upsert;pk.mode=record_value;pk.fields=id",
        "pk.mode=record_key;delete.enabled=true",
        "table.name.format=public.${topic}",
        "fields.whitelist=id",
        "auto.create=true",
        "auto.evolve=true",
        "batch.size=3000",
        "batch.size=0",
        "pk.fields=id",
        "db.timezone=PST",
        "max.retries=10",
        "retry.backoff.ms=0",
        "replace.null.with.default=true",
        "trim.sensitive.log=true"
      })
  void optionIsHonoured(String settings) {
    db.execute("CREATE TABLE t (id int PRIMARY KEY)");
    String[] all = ("topics=t;" + settings).split(";");

    assertThat(db.problems(all)).isEmpty();
    assertThat(db.intolerantSink(all).add(1, "{'id':1}").flush().committable()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "date.calendar.system=LEGACY",
        "jdbc.credentials.provider.class=a.B",
        "date.timezone=DB_TIMEZONE",
        "timestamp.fields.list=at",
        "timestamp.precision.mode=nanoseconds",
        "string.output.value.column.name=v",
        "mssql.use.merge.holdlock=true"
      })
  void rareOptionIsRefusedWithWhatToSetInstead(String setting) {
    assertThat(db.problems("topics=t", setting))
        .containsOnlyKeys(setting.split("=")[0])
        .values()
        .singleElement()
        .asString()
        .containsPattern("not supported; .*(set|use|name) ");
  }

  @Test
  void namesMayFoldAndNullsMayTakeDefaults() {
    Schema schema =
        SchemaBuilder.struct()
            .field("Tier", SchemaBuilder.string().optional().defaultValue("basic").build())
            .build();

    db.sink("auto.create=true", "quote.sql.identifiers=never", "replace.null.with.default=true")
        .route("Orders", null, new Struct(schema))
        .flush();

    assertThat(db.rows("SELECT Tier FROM Orders")).containsExactly("basic");
  }

  @ParameterizedTest
  @ValueSource(strings = {"max.retries=3", "connection.attempts=4"})
  void outageIsRetriedAtLeastAsOftenAsAsked(String setting) {
    db.execute(
        "CREATE TABLE t (id int); CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS"
            + " $$BEGIN RAISE SQLSTATE '53100'; END$$;CREATE TRIGGER fault AFTER INSERT ON t"
            + " EXECUTE FUNCTION fault()");
    SinkRun sink =
        db.sink(setting, "retry.timeout.ms=0", "retry.backoff.ms=0", "connection.backoff.ms=0")
            .add(null, "{'id':1}");

    assertThatThrownBy(sink::flush).hasMessageContaining("gave up");
    assertThat(sink.metric("retries")).isEqualTo(4);
  }

  @ParameterizedTest
  @MethodSource("io.tenon.connect.jdbc.Engine#servers")
  void tableThatItCreatedGoesOnWorking(Engine engine) {
    TestDatabase other = new TestDatabase(engine);
    other.reset();
    other.execute(
        "CREATE TABLE t (__connect_topic VARCHAR(256) NOT NULL, __connect_partition INT NOT NULL,"
            + " __connect_offset BIGINT NOT NULL,"
            + (engine.isMySql()
                ? "ok TINYINT, raw VARBINARY(1024), price DECIMAL(65,2), at DATETIME(3),"
                : "ok BOOLEAN, raw BYTEA, price DECIMAL, at TIMESTAMP,")
            + "PRIMARY KEY (__connect_topic, __connect_partition, __connect_offset))");
    Schema schema =
        SchemaBuilder.struct()
            .field("ok", Schema.BOOLEAN_SCHEMA)
            .field("raw", Schema.BYTES_SCHEMA)
            .field("price", Decimal.schema(2))
            .field("at", org.apache.kafka.connect.data.Timestamp.SCHEMA)
            .build();

    db.closeLater(other.upsertSink("pk.mode=kafka", "auto.create=true", "auto.evolve=true"))
        .add(
            null,
            new Struct(schema)
                .put("ok", true)
                .put("raw", new byte[] {65})
                .put("price", new BigDecimal("1.25"))
                .put("at", new java.util.Date(1_709_287_200_123L)))
        .flush();

    assertThat(other.rows("SELECT __connect_offset, length(raw), price, at FROM t WHERE ok"))
        .singleElement()
        .asString()
        .startsWith("0|1|1.25|2024-03-01 10:00:00.123");
  }

  @Test
  void trimmedErrorShowsNoValue() {
    db.execute("CREATE TABLE t (ip inet)");

    assertThat(
            db.sink("trim.sensitive.log=true").add(null, "{'ip':'private'}").flush().deadLetters())
        .singleElement()
        .asString()
        .contains("22P02")
        .doesNotContain("private");
  }
}
