package io.tenon.connect.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.logical.TopicColumn;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;

/** The formats that need no registry, in a script. */
class ScriptFormatsTest {
  @Test
  void delimitedColumnsKeepTheirPlacesThoughSomeAreNotUsed() {
    LocalScript script =
        new LocalScript(
                """
                CREATE TABLE t (a INT PRIMARY KEY, b STRING PRIMARY KEY, unused STRING, n INT, note STRING)
                  WITH (FORMAT='DELIMITED', KEY_DELIMITER='TAB', VALUE_DELIMITER='|');
                CREATE TABLE same AS SELECT a, b, note, n + 1 AS n FROM t;
                CREATE TABLE sums WITH (VALUE_DELIMITER=';') AS SELECT b, SUM(n) AS n, COUNT(*) AS c FROM t GROUP BY b;
                """)
            .send("t", "1\tx => skip|5|'a|b'", "2\tx => |7|", "3\tx => 1|2");

    assertThat(script.table("same")).containsExactly("1\tx => 'a|b'|6", "2\tx => |8");
    assertThat(script.table("sums")).containsExactly("x => 12;2");
    assertThat(script.errors()).singleElement().asString().contains("2 fields");
  }

  @Test
  void protobufWrapsASingleKeyAndNumbersAllTheDeclaredColumns() {
    LocalScript script =
        new LocalScript(
            """
            CREATE STREAM s (id INT KEY, unused STRING, n INT) WITH (FORMAT='PROTOBUF_NOSR');
            CREATE STREAM plain AS SELECT id, n FROM s;
            CREATE STREAM wrapped WITH (VALUE_PROTOBUF_NULLABLE_REPRESENTATION='WRAPPER') AS SELECT id, n FROM s;
            """);
    HexFormat hex = HexFormat.of();
    script.engine.append(
        "s", hex.parseHex("0807"), hex.parseHex("0a01611005"), 0, new RecordHeaders());
    script.engine.runToEnd();

    assertThat(
            Stream.of("plain", "wrapped").flatMap(topic -> script.engine.records(topic).stream()))
        .extracting(record -> hex.formatHex(record.key()) + " " + hex.formatHex(record.value()))
        .containsExactly("0807 0805", "0807 0a020805");
  }

  @Test
  void inferredKeyIsAColumnLikeAnyOther() {
    SqlOptions options =
        LocalScript.options(
                "CREATE TABLE t WITH (FORMAT='AVRO'); CREATE TABLE r AS SELECT ROWKEY->id AS id,"
                    + " SUM(n) AS n FROM t GROUP BY ROWKEY->id")
            .withInferred(
                Map.of("t key t AVRO", "STRUCT<id INT>", "t value t AVRO", "STRUCT<n INT>"));

    assertThat(options.plan().sinks().get(0).relation().columns())
        .extracting(TopicColumn::name)
        .containsExactly("id", "n");
  }
}
