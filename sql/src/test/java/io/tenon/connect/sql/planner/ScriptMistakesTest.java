package io.tenon.connect.sql.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.logical.TopicColumn;
import io.tenon.connect.sql.parser.ParsingException;
import io.tenon.connect.sql.parser.StatementParser;
import io.tenon.connect.sql.tree.SemanticException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake in a script is reported with its line, its column and its cure. */
class ScriptMistakesTest {
  private static final String SOURCES =
      """
      CREATE STREAM s (k STRING KEY, n INT, a ARRAY<INT>) WITH (VALUE_FORMAT='JSON');
      CREATE SOURCE TABLE t (id INT PRIMARY KEY, amount DECIMAL(5,2)) WITH (VALUE_FORMAT='JSON');
      """;

  /** The caret is where the error must point. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          CREATE STREAM r AS SELECT k, n FROM ^missing                         | declare it first
          CREATE STREAM r AS SELECT k, n FROM ^later; CREATE STREAM later AS SELECT * FROM s | move its CREATE
          CREATE TABLE r AS SELECT id, ^amont FROM t                           | did you mean amount?
          CREATE STREAM r AS SELECT * FROM s WHERE k = ^"x"                    | single quotes
          CREATE STREAM r AS SELECT k, ^a + 1 FROM s                           | expected a number, found an ARRAY
          CREATE STREAM r AS SELECT * FROM s WHERE ^n                          | expected a condition
          CREATE STREAM r AS SELECT k, ^NULL AS x FROM s                       | CAST it
          CREATE STREAM r AS SELECT k, ^COUTN(*) FROM s                        | the nearest is COUNT
          CREATE STREAM r AS SELECT k, n, a AS ^N FROM s                       | a second column
          CREATE STREAM r AS SELECT k, ^ROWTIME FROM s                         | another name with AS
          CREATE STREAM r AS SELECT k, n, ^k AS again FROM s                   | AS_VALUE(k)
          CREATE STREAM r AS ^SELECT n FROM s                                  | the key k is not selected
          CREATE STREAM ^r AS SELECT k FROM s                                  | needs a value
          CREATE STREAM r AS SELECT k, ^HEADER('h') FROM s                     | declare a column
          CREATE STREAM ^r AS SELECT k, COUNT(*) FROM s GROUP BY k             | write CREATE TABLE
          CREATE TABLE ^r AS SELECT * FROM s                                   | write CREATE STREAM
          CREATE TABLE r AS SELECT k, ^n FROM s GROUP BY k                     | not grouped; add it to GROUP BY
          CREATE TABLE r AS SELECT ^k, COUNT(*) FROM s GROUP BY 1              | not the position of an item
          CREATE TABLE r AS ^SELECT COUNT(*) FROM s GROUP BY n + 1             | the key n + 1 is not selected
          CREATE TABLE r AS SELECT k, COUNT(*) FROM s WHERE ^SUM(n) > 1 GROUP BY k | use HAVING
          CREATE TABLE r AS SELECT k, MAX(^SUM(n)) FROM s GROUP BY k           | in a subquery
          CREATE TABLE r AS SELECT k, ^SUM(k) FROM s GROUP BY k                | expected a number, found a STRING
          CREATE TABLE r AS SELECT k, ^MAX(a) FROM s GROUP BY k                | cannot be ordered
          CREATE TABLE r AS SELECT k, ^TOPK(n, n) FROM s GROUP BY k            | a whole number from 1
          CREATE TABLE r AS SELECT k, ^SUM(DISTINCT n) FROM s GROUP BY k       | only COUNT takes DISTINCT
          CREATE TABLE r AS SELECT k, ^SUM(n, n) FROM s GROUP BY k             | it is called as SUM(number)
          CREATE TABLE r AS SELECT k, SUM(^EXPLODE(a)) FROM s GROUP BY k       | in a subquery or a view
          CREATE TABLE ^r AS SELECT k, n, COUNT(*) FROM s GROUP BY k, n        | set KEY_FORMAT='JSON'
          CREATE TABLE r AS SELECT * FROM t PARTITION BY ^amount               | GROUP BY
          CREATE TABLE r AS SELECT * FROM t WHERE id > ^UNIX_TIMESTAMP()       | STATE_TTL
          CREATE TABLE r AS SELECT * FROM t WHERE id > ^UNIX_DATE()            | another result each time
          CREATE TABLE r AS SELECT ^UUID() AS u, COUNT(*) FROM t GROUP BY u    | another result each time
          CREATE TABLE r AS SELECT id, SUM(REDUCE(ARRAY[1], 0, (s, x) => ^RANDOM())) FROM t GROUP BY id | another result each time
          CREATE TABLE r AS SELECT k, COUNT(*) FROM s GROUP BY k HAVING ^RANDOM() > 0.5 | another result each time
          CREATE STREAM r AS SELECT * FROM s JOIN t ON n = id AND ^RANDOM() > 0.5 | cannot be joined by it
          CREATE TABLE r AS SELECT u, COUNT(*) FROM (^SELECT id, UUID() AS u FROM t) GROUP BY u | cannot be retracted
          INSERT INTO s (k, n) VALUES (^UUID(), 1)                             | write the value out
          CREATE TABLE r AS SELECT k, TRANSFORM(COLLECT_LIST(n), x => ^SUM(x)) FROM s GROUP BY k | use REDUCE
          CREATE TABLE r AS SELECT k, TRANSFORM(COLLECT_LIST(n), x => x + ^n) FROM s GROUP BY k | not grouped
          CREATE STREAM r AS SELECT * EXCEPT (^nn) FROM s                      | there is no column
          CREATE STREAM r AS SELECT * EXCEPT (^ROWTIME) FROM s                 | the star has no such column
          CREATE STREAM r AS ^SELECT * EXCEPT (k) FROM s                       | the key k is not selected
          CREATE STREAM r WITH (^STATE_TTL='1 day') AS SELECT * FROM s         | keeps no state
          CREATE TABLE r WITH (^STATE_TTL=7) AS SELECT * FROM t                | '7 days'
          CREATE STREAM r WITH (^START_FROM='latest') AS SELECT * FROM s       | belongs on the source
          CREATE STREAM r WITH (^PARTITION=2) AS SELECT * FROM s               | did you mean PARTITIONS?
          CREATE STREAM r WITH (^VALUE_FORMAT='XML') AS SELECT * FROM s        | expected KAFKA, JSON, JSON_SR, AVRO, PROTOBUF, PROTOBUF_NOSR or DELIMITED, or NONE for a key
          CREATE STREAM r WITH (^VALUE_DELIMITER=':') AS SELECT * FROM s       | the JSON format has no such property
          CREATE STREAM r (a INT) WITH (FORMAT='AVRO', ^VALUE_SCHEMA_ID='x')   | expected the number of a registered schema
          CREATE STREAM r (a ARRAY<INT>) WITH (^VALUE_FORMAT='DELIMITED')      | cannot hold a, which is an ARRAY; set VALUE_FORMAT='JSON'
          CREATE STREAM r (a INT) WITH (FORMAT='PROTOBUF', ^WRAP_SINGLE_VALUE=false) | the PROTOBUF format is always wrapped
          CREATE STREAM r (a INT) WITH (FORMAT='PROTOBUF', ^KEY_PROTOBUF_NULLABLE_REPRESENTATION='x') | expected 'OPTIONAL' or 'WRAPPER'
          CREATE STREAM r WITH (^TIMESTAMP='n') AS SELECT * FROM s             | a time is a BIGINT
          CREATE STREAM ^r WITH (KAFKA_TOPIC='s') AS SELECT * FROM s           | its own output
          CREATE STREAM ^S (x INT) WITH (FORMAT='JSON')                        | has created this name
          CREATE STREAM ^r (x INT)                                             | needs a format
          CREATE TABLE ^r (x INT) WITH (FORMAT='JSON')                         | PRIMARY KEY
          CREATE TABLE r (^x INT KEY, y INT) WITH (FORMAT='JSON')              | marked PRIMARY KEY
          CREATE STREAM r (x ^INTEGR) WITH (FORMAT='JSON')                     | expected a type
          INSERT INTO ^t VALUES (1, 1)                                         | read-only
          INSERT INTO s VALUES (^'k', 1)                                       | 2 values for the columns
          INSERT INTO s (n) VALUES (^1.5)                                      | does not fit in INT
          INSERT INTO s (a) VALUES (ARRAY[1, ^2.5])                            | does not fit in INT
          CREATE STREAM r AS SELECT * FROM s; INSERT INTO ^r SELECT k, 1.5 AS n, a FROM s | CAST it
          CREATE STREAM r AS SELECT * FROM s CREATE ^STREAM q AS SELECT * FROM s | semicolon
          CREATE STREAM r AS SELECT * FORM ^s                                  | is FORM meant to be FROM?
          CREATE ^STREEM r AS SELECT * FROM s                                  | meant to be STREAM
          ^SELECT * FROM s                                                     | put CREATE STREAM name AS
          ^DROP STREAM s                                                       | only CREATE and INSERT
          ^SET 'auto.offset.reset'='latest'                                    | START_FROM
          CREATE TABLE r AS SELECT k, COUNT(*) FROM s ^WINDOW HOPPING (SIZE 1 HOUR) GROUP BY k | needs ADVANCE BY
          CREATE TABLE r AS SELECT k, COUNT(*) FROM s ^WINDOW HOPPING (SIZE 1 HOUR, ADVANCE BY 2 HOURS) GROUP BY k | more than its SIZE
          CREATE TABLE r AS SELECT k, COUNT(*) FROM s ^WINDOW HOPPING (SIZE 1 DAY, ADVANCE BY 1 SECOND) GROUP BY k | more than 10000 windows
          CREATE TABLE r AS SELECT k, COUNT(*) FROM s ^WINDOW TUMBLING (SIZE 0 SECONDS) GROUP BY k | above zero
          CREATE TABLE r AS SELECT k, COUNT(*) FROM s WINDOW TUMBLING (SIZE ^1 MONTH) GROUP BY k | HOURS or DAYS
          CREATE TABLE r AS SELECT k, COUNT(*) FROM s ^WINDOW TUMBLING (SIZE 1 HOUR, RETENTION 1 HOUR, GRACE PERIOD 1 SECOND) GROUP BY k | at least its size plus
          CREATE TABLE r AS SELECT id, COUNT(*) FROM t ^WINDOW SESSION (1 HOUR) GROUP BY id | only a stream has windows
          CREATE STREAM r AS SELECT * FROM s ^WINDOW SESSION (1 HOUR) | add GROUP BY
          CREATE TABLE r AS SELECT k, COUNT(*) FROM s GROUP BY k ^EMIT FINAL | needs a WINDOW
          CREATE TABLE r AS SELECT k, COUNT(*) FROM s WINDOW SESSION (1 HOUR) WHERE ^WINDOWSTART > 0 GROUP BY k | select list and to HAVING
          CREATE TABLE r AS SELECT k, MAX(^WINDOWEND) FROM s WINDOW SESSION (1 HOUR) GROUP BY k | select it by itself
          CREATE TABLE r WITH (^STATE_TTL='1 day') AS SELECT k, COUNT(*) FROM s WINDOW SESSION (1 HOUR) GROUP BY k | RETENTION bounds
          CREATE TABLE r (k INT PRIMARY KEY, n INT) WITH (FORMAT='JSON', ^WINDOW_TYPE='hopping') | add WINDOW_SIZE
          CREATE STREAM r AS SELECT * FROM s a ^JOIN s b ON a.k = b.k | WITHIN 1 HOUR
          CREATE STREAM r AS SELECT * FROM s ^JOIN s WITHIN 1 HOUR ON k = k | an alias of its own
          CREATE STREAM r AS SELECT ^k FROM s a JOIN s b WITHIN 1 HOUR ON a.k = b.k | qualify the column with a or b
          CREATE STREAM r AS SELECT * FROM s ^JOIN t WITHIN 1 HOUR ON n = id | WITHIN is for two streams
          CREATE STREAM r AS SELECT * FROM s JOIN t ON ^n > id | needs an equality
          CREATE STREAM r AS SELECT * FROM s JOIN t ON ^n = amount | by its whole key, so give id
          CREATE STREAM r AS SELECT * FROM s JOIN t ON ^k = id | CAST
          CREATE STREAM r AS SELECT * FROM s ^FULL JOIN t ON n = id | only the stream's rows
          CREATE STREAM r AS ^SELECT k, amount FROM s JOIN t ON n = id | the key s.n is not selected
          CREATE STREAM r AS SELECT * FROM s JOIN t FOR SYSTEM_TIME AS OF ^s.n ON n = id | the stream's ROWTIME
          CREATE STREAM r AS SELECT * FROM s ^CROSS JOIN t | write JOIN with ON
          CREATE STREAM r AS SELECT * FROM s ^JOIN (SELECT * FROM t) ON n = id | needs an alias
          CREATE TABLE r AS SELECT * FROM t a ^LEFT JOIN t b ON a.id = b.amount | start from that table
          CREATE TABLE r AS SELECT * FROM t a JOIN t b ON ^a.amount = b.amount | GROUP BY them first
          CREATE STREAM j WITH (^TIMESTAMP='at') AS SELECT n, k, 1000 + ROWTIME AS at FROM s JOIN t ON n = id; CREATE TABLE r AS SELECT k, COUNT(*) FROM j WINDOW SESSION (1 HOUR) GROUP BY k | put TIMESTAMP on the source
          CREATE STREAM r AS SELECT * FROM s ^ORDER BY n                       | not supported
          """)
  void mistake(String statement, String cure) {
    String column = statement.contains("FORM ") ? "" : "column " + (statement.indexOf('^') + 1);

    assertThatThrownBy(() -> plan(SOURCES + statement.replace("^", "")))
        .isInstanceOfAny(SemanticException.class, ParsingException.class)
        .hasMessageStartingWith("at line 3, " + column)
        .hasMessageContaining(cure);
  }

  @Test
  void wordsOfStatementsAreNotReserved() {
    LogicalPlan plan =
        plan(
            """
            CREATE STREAM source (key STRING KEY, type STRING, values INT, table INT) WITH (VALUE_FORMAT='JSON');
            CREATE TABLE view AS SELECT type, SUM(values) filter, MAX(table) AS group FROM source stream GROUP BY type HAVING (COUNT(key) > 1)
            """);

    assertThat(plan.sinks().get(0).relation().columns())
        .extracting(TopicColumn::name)
        .containsExactly("type", "filter", "group");
  }

  @Test
  void nestingPastTheLimitIsRefusedQuickly() {
    String query = "SELECT * FROM (".repeat(5_000) + "SELECT * FROM s" + ")".repeat(5_000);

    assertThatThrownBy(() -> plan(SOURCES + "CREATE STREAM r AS " + query))
        .hasMessageContaining("nested more than 100 deep");
  }

  private static LogicalPlan plan(String script) {
    return ScriptPlanner.plan(StatementParser.parseScript(script, false));
  }
}
