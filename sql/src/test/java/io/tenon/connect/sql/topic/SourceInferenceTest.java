package io.tenon.connect.sql.topic;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.sql.eval.DeclaredTypes;
import io.tenon.connect.sql.parser.StatementParser;
import io.tenon.connect.sql.planner.ScriptPlanner;
import io.tenon.connect.sql.script.ScriptStatement;
import java.util.List;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The columns that a source takes from its registered schemas. */
class SourceInferenceTest {
  private static final String EVENT =
      "STRUCT<before STRUCT<id INT, n INT>, after STRUCT<id INT, n INT>, op STRING>";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          STREAM s WITH (VALUE_FORMAT='AVRO')                      | INT            | STRUCT<n INT>         | n INT
          STREAM s WITH (FORMAT='AVRO')                            | INT            | STRUCT<n INT>         | ROWKEY INT KEY, n INT
          STREAM s WITH (FORMAT='AVRO')                            | ""             | STRUCT<n INT>         | n INT
          STREAM s WITH (FORMAT='JSON_SR')                         | STRUCT<id INT> | STRUCT<n INT>         | ROWKEY STRUCT<`id` INT> KEY, n INT
          TABLE s WITH (FORMAT='PROTOBUF')                         | STRUCT<id INT> | STRUCT<id INT, n INT> | id INT KEY, n INT
          TABLE s (k INT PRIMARY KEY) WITH (VALUE_FORMAT='AVRO')   | INT            | STRUCT<n INT>         | k INT KEY, n INT
          TABLE s (m BIGINT) WITH (FORMAT='AVRO')                  | INT            | STRUCT<n INT>         | ROWKEY INT KEY, m BIGINT
          STREAM s (h BYTES HEADER('h')) WITH (VALUE_FORMAT='AVRO') | INT           | STRUCT<n INT>         | h BYTES HEADERS, n INT
          STREAM s WITH (VALUE_FORMAT='AVRO', WRAP_SINGLE_VALUE=false) | INT        | INT                   | ROWVAL INT
          """)
  void sideThatListsNoColumnsHasThoseOfItsSchema(
      String source, String key, String value, String columns) {
    assertThat(columns(source, key, value, false)).isEqualTo(columns);
  }

  @Test
  void tableOfChangeEventsHasTheColumnsOfTheirRows() {
    assertThat(columns("TABLE s WITH (FORMAT='AVRO')", "STRUCT<id INT>", EVENT, true))
        .isEqualTo("ID INT KEY, N INT");
    assertThat(columns("STREAM s WITH (VALUE_FORMAT='AVRO')", "", EVENT, false))
        .startsWith("before STRUCT");
  }

  @Test
  void bareValueNeedsItsProperty() {
    assertThatThrownBy(() -> columns("STREAM s WITH (VALUE_FORMAT='AVRO')", "", "INT", false))
        .hasMessageContaining("add WRAP_SINGLE_VALUE=false");
  }

  @Test
  void typeThatTheLanguageLacksIsText() {
    SchemaBuilder node = SchemaBuilder.struct().name("Node");
    node.field("small", Schema.INT8_SCHEMA)
        .field("price", Decimal.schema(2))
        .field("day", SchemaBuilder.int32().name("io.debezium.time.Date").build())
        .field("fine", SchemaBuilder.int64().name("io.debezium.time.MicroTimestamp").build())
        .field("either", SchemaBuilder.struct().name(UnionValues.AVRO).build())
        .field("children", SchemaBuilder.array(node).build());

    assertThat(InferredType.notation(node).replace("`", ""))
        .isEqualTo(
            "STRUCT<small INT, price DECIMAL(64, 2), day DATE, fine STRING, either STRING, children"
                + " ARRAY<STRING>>");
  }

  @Test
  void schemaThatExpandsWithoutBoundIsRefusedQuickly() {
    Schema doubling = Schema.INT32_SCHEMA;
    for (int i = 0; i < 60; i++) {
      doubling = SchemaBuilder.struct().field("a", doubling).field("b", doubling).build();
    }
    Schema schema = doubling;

    assertThatThrownBy(() -> InferredType.notation(schema)).hasMessageContaining("10000 fields");
  }

  private static String columns(String source, String key, String value, boolean upperCase) {
    List<ScriptStatement> script =
        ScriptPlanner.complete(
            StatementParser.parseScript(
                "CREATE " + source + "; CREATE VIEW v AS SELECT * FROM s", upperCase),
            new SourceInference(request -> request.isKey() ? key : value, upperCase));
    return ScriptPlanner.plan(script).declared().get(0).columns().stream()
        .map(each -> each.name() + " " + DeclaredTypes.notation(each.type()) + " " + each.part())
        .collect(joining(", "))
        .replace(" VALUE", "");
  }
}
