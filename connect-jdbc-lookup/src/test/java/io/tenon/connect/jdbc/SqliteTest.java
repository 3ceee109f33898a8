package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.SinkRun;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQLite takes any value, so the sink must refuse what it would change. */
class SqliteTest {
  @RegisterExtension final TestDatabase db = new TestDatabase(Engine.SQLITE);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "STRING | '007'",
        "JSON | '12345678901234567890123'",
        "NUMERIC | '0.12345678901234567891'",
        "REAL | 'NaN'"
      })
  void valueThatWouldChangeIsABadRecord(String type, String value) {
    db.execute("CREATE TABLE t (v " + type + ")");

    assertThat(db.sink().add(null, "{'v':" + value + "}").flush().deadLetters()).hasSize(1);
  }

  @Test
  void sumOfDecimalsIsExactOrRefused() {
    db.execute("CREATE TABLE t (id int PRIMARY KEY, total DECIMAL(5, 2), loose NUMERIC)");
    String once = "delivery.guarantee=exactly_once";

    SinkRun sink =
        db.upsertSink(once, "merge.functions=total:sum")
            .add(1, "{'total':900.1}")
            .add(1, "{'total':900}")
            .add(1, "{'total':-900}")
            .flush();

    assertThat(db.rows("SELECT total FROM t")).containsExactly("0.1");
    assertThat(sink.deadLetters()).singleElement().asString().contains("overflows");
    assertThat(db.problems("topics=t", "insert.mode=upsert", once, "merge.functions=loose:sum"))
        .containsOnlyKeys("merge.functions");
  }

  @Test
  void dateInATableOfConfluentsSinkCountsMilliseconds() {
    db.execute("CREATE TABLE t (day NUMERIC)");
    Schema schema =
        SchemaBuilder.struct().field("day", org.apache.kafka.connect.data.Date.SCHEMA).build();

    db.sink().add(null, new Struct(schema).put("day", new java.util.Date(86_400_000))).flush();

    assertThat(db.rows("SELECT day FROM t")).containsExactly("86400000");
  }

  @Test
  void storedNumberIsATimeInTheUnitOfItsColumn() {
    db.execute("CREATE TABLE t (id int NOT NULL PRIMARY KEY, ts TIMESTAMP NOT NULL)");
    db.execute("INSERT INTO t VALUES (1, 1709287200)");
    String byTime = "mode=timestamp;timestamp.column.name=ts";

    assertThat(db.source(byTime).failure()).contains("epoch.unit=ts:seconds");
    SourceRun source = db.source(byTime, "name=stated;epoch.unit=ts:seconds");
    assertThat(source.values(1)).singleElement().asString().contains("1709287200000");
    db.execute("INSERT INTO t VALUES (2, 1709287201)");
    assertThat(source.column("id", 1)).containsExactly(2L);
  }
}
