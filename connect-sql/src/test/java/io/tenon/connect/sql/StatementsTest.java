package io.tenon.connect.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each kind of statement writes, by ksqlDB's conventions for keys, names and formats. */
class StatementsTest {
  private static final String STREAM =
      "CREATE STREAM src (k STRING KEY, n INT, s STRUCT<a INT, b STRING>) WITH"
          + " (VALUE_FORMAT='JSON');\n";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          AS SELECT * FROM src                                              | x => {'n':2,'s':{'a':1,'b':'y'}}
          AS SELECT K, N + 1, AS_VALUE(k) AS copy, S->A, n * 2 FROM src     | x => {'KSQL_COL_0':3,'copy':'x','a':1,'KSQL_COL_1':4}
          AS SELECT t.k AS renamed, t.s->* FROM src t WHERE t.n = 2         | x => {'a':1,'b':'y'}
          AS SELECT * FROM src PARTITION BY s->b                            | y => {'n':2,'s':{'a':1,'b':'y'},'k':'x'}
          WITH (KEY_FORMAT='json') AS SELECT * FROM src PARTITION BY n      | 2 => {'s':{'a':1,'b':'y'},'k':'x'}
          WITH (FORMAT='JSON') AS SELECT n, k, 0 AS z FROM src PARTITION BY k, n | {'k':'x','n':2} => {'z':0}
          AS SELECT k, n FROM src PARTITION BY NULL                         | - => {'k':'x','n':2}
          AS SELECT NULLIF(k, 'x') AS key, n FROM src PARTITION BY key      | - => {'n':2}
          WITH (WRAP_SINGLE_VALUE='False') AS SELECT k, n FROM src          | x => 2
          WITH (VALUE_FORMAT='KAFKA') AS SELECT k, s->b FROM src            | x => y
          AS SELECT k, ROWOFFSET AS o, ROWPARTITION AS p, ROWTIME AS t FROM src | x => {'o':0,'p':0,'t':1767225600000}
          AS SELECT * FROM (SELECT k, m FROM (SELECT k, n + 1 AS m, 1 / 0 AS unused FROM src) WHERE m > 2) q | x => {'m':3}
          AS SELECT k, EXPLODE(ARRAY[n]) + 1 AS e, EXPLODE(ARRAY[n]) AS f FROM src | x => {'e':3,'f':2}
          """)
  void streamFromAQuery(String rest, String expected) {
    LocalScript script =
        new LocalScript(STREAM + "CREATE STREAM res " + rest)
            .send("src", "x => {'n':2,'s':{'a':1,'b':'y'}}", "x => -");

    assertThat(script.records("res")).containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT n % 2, COUNT(*) FROM src GROUP BY n % 2                    | 0 => {'KSQL_COL_1':2}; 1 => {'KSQL_COL_1':1}
          SELECT n % 2 AS odd, (N % 2) * 10 + SUM(n) AS v FROM src GROUP BY odd HAVING v > 10 | 1 => {'v':11}
          SELECT n, k, COUNT(*) AS c FROM src GROUP BY (k, n)               | {'k':'x','n':1} => {'c':1}; {'k':'x','n':2} => {'c':1}
          SELECT k, AS_VALUE(k) AS copy FROM src GROUP BY k HAVING COUNT(n) > 1 | 'x' => {'copy':'x'}
          SELECT s, COUNT(*) AS c FROM src GROUP BY s                       | {'a':1,'b':null} => {'c':2}
          SELECT COUNT(*) AS c, 1 AS one FROM src                           | 1 => {'c':4,'one':1}
          SELECT 'all' AS g, COUNT(*) AS c FROM src GROUP BY 'all'          | 'all' => {'c':4}
          SELECT SUM(c) AS total FROM (SELECT COUNT(*) AS c FROM src GROUP BY k) GROUP BY () | 1 => {'total':3}
          """)
  void tableFromGroupsSkipsRowsWithANullInTheirKey(String query, String expected) {
    LocalScript script =
        new LocalScript(STREAM + "CREATE TABLE res WITH (KEY_FORMAT='JSON') AS " + query)
            .send(
                "src",
                "x => {'n':1,'s':{'a':1}}",
                "x => {'n':2,'s':{'a':1}}",
                "- => {'n':4}",
                "y => {}");

    assertThat(script.table("res")).containsExactly(expected.split("; "));
  }

  @Test
  void rowThatStopsMatchingIsDeletedAndOneThatNeverMatchedSendsNothing() {
    LocalScript script =
        new LocalScript(
                """
                CREATE TABLE src (id STRING PRIMARY KEY, n INT) WITH (VALUE_FORMAT='JSON');
                CREATE TABLE res AS SELECT id, n FROM src WHERE n > 0
                """)
            .send(
                "src",
                "a => {'n':0}",
                "a => {'n':1}",
                "a => {'n':null}",
                "a => -",
                "- => {'n':5}",
                "b => {'n':2}",
                "b => null");

    assertThat(script.records("res"))
        .containsExactly("a => {'n':1}", "a => -", "b => {'n':2}", "b => -");
  }

  @Test
  void insertsReachTheStatementsThatReadTheirTarget() {
    LocalScript script =
        new LocalScript(
                """
                SET 'auto.offset.reset' = 'earliest';
                CREATE TYPE point AS STRUCT<x INT, y INT>;
                CREATE SOURCE STREAM a (k STRING KEY, n BIGINT, p POINT) WITH (VALUE_FORMAT='JSON');
                CREATE STREAM IF NOT EXISTS b (k STRING KEY, m INT) WITH (VALUE_FORMAT='JSON');
                CREATE STREAM IF NOT EXISTS b (ignored INT) WITH (VALUE_FORMAT='JSON');
                CREATE STREAM merged AS SELECT * FROM a WHERE FALSE;
                CREATE OR REPLACE STREAM merged AS SELECT * FROM a;
                CREATE TABLE res AS SELECT k, SUM(n) AS n, MAX(p->y) AS y FROM merged GROUP BY k;
                INSERT INTO merged SELECT CAST(NULL AS point) AS p, m AS n, k FROM b;
                INSERT INTO merged (ROWTIME, k, n, p) VALUES (5, 'x', 100, STRUCT(y := 7));;
                """)
            .send("a", "x => {'n':1}")
            .send("b", "x => {'m':10}");

    assertThat(script.table("res")).containsExactly("x => {'n':111,'y':7}");
    assertThat(script.engine.records("merged").get(0).timestamp()).isEqualTo(5);
  }

  @Test
  void upperCaseGivesKsqlDbsNamesExceptForQuotedOnes() {
    LocalScript script =
        new LocalScript(
                "CREATE STREAM src (n INT, s STRUCT<a INT>) WITH (KAFKA_TOPIC='src',"
                    + " FORMAT='JSON'); CREATE STREAM res AS SELECT *, 'text' AS `kept` FROM src",
                "identifier.case=UPPER")
            .send("src", "k => {'n':1,'s':{'a':2}}");

    assertThat(script.records("RES")).containsExactly("- => {'N':1,'S':{'A':2},'kept':'text'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          BIGINT    |                                       | 86400000
          TIMESTAMP |                                       | '1970-01-02 00:00:00'
          STRING    |                                       | '1970-01-02T01:00:00+01:00'
          STRING    | , TIMESTAMP_FORMAT='dd.MM.yyyy'       | '02.01.1970'
          """)
  void timeComesFromAColumn(String type, String pattern, String value) {
    LocalScript script =
        new LocalScript(
                "CREATE STREAM src (at %s) WITH (FORMAT='JSON', TIMESTAMP='AT'%s); CREATE STREAM res AS SELECT ROWTIME AS t FROM src"
                    .formatted(type, Objects.toString(pattern, "")))
            .send("src", "- => {'at':" + value + "}", "- => {}");

    assertThat(script.records("res")).containsExactly("- => {'t':86400000}");
    assertThat(script.engine.records("res").get(0).timestamp()).isEqualTo(86_400_000);
    assertThat(script.errors()).singleElement().asString().contains("src-0@1", "the time is null");
  }

  @Test
  void fieldsThatDifferOnlyInCaseAreAggregatedApart() {
    LocalScript script =
        new LocalScript(
                """
                CREATE STREAM src (s STRUCT<`a` INT, `A` INT, g INT>) WITH (FORMAT='JSON');
                CREATE TABLE res AS SELECT s->G, SUM(s->`a`) AS p, SUM(s->`A`) AS q FROM src GROUP BY S->g
                """)
            .send("src", "- => {'s':{'a':1,'A':20,'g':3}}");

    assertThat(script.records("res")).containsExactly("3 => {'p':1,'q':20}");
  }

  @Test
  void headersAreColumns() {
    LocalScript script =
        new LocalScript(
            """
            CREATE STREAM src (n INT, every ARRAY<STRUCT<key STRING, value BYTES>> HEADERS) WITH (FORMAT='JSON');
            CREATE STREAM res AS SELECT every[-1]->key AS name, FROM_BYTES(every[1]->value, 'utf8') AS text FROM src
            """);

    script.engine.append(
        "src",
        null,
        "{}".getBytes(UTF_8),
        0,
        new RecordHeaders().add("a", "x".getBytes(UTF_8)).add("b", null));

    assertThat(script.records("res")).containsExactly("- => {'name':'b','text':'x'}");
  }

  @Test
  void ttlForgetsAGroupWithItsValuesAndRetractsItDownstream() {
    LocalScript script =
        new LocalScript(
            STREAM
                + """
                CREATE TABLE res WITH (STATE_TTL='1 hour') AS SELECT k, COUNT(DISTINCT n) AS c FROM src GROUP BY k;
                CREATE TABLE total WITH (FORMAT='JSON') AS SELECT SUM(c) AS c FROM res
                """);
    script.send("src", "a => {'n':1}", "b => {'n':1}");
    script.clock.advance(Duration.ofMinutes(59));
    script.send("src", "b => {'n':2}");
    script.clock.advance(Duration.ofMinutes(1));

    assertThat(script.table("res")).containsExactly("b => {'c':2}");
    assertThat(script.table("total")).containsExactly("1 => {'c':2}");
    assertThat(script.send("src", "a => {'n':1}").table("res"))
        .containsExactly("a => {'c':1}", "b => {'c':2}");
    script.clock.advance(Duration.ofHours(1));
    assertThat(script.table("total")).isEmpty();
    assertThat(script.engine.store("res.groups", 0).range(new byte[0], new byte[] {-1}, 9))
        .isEmpty();
  }

  @Test
  void ttlOverATableForgetsItsRowsForThatStatementAlone() {
    LocalScript script =
        new LocalScript(
            """
            CREATE TABLE src (id STRING PRIMARY KEY, n INT) WITH (FORMAT='JSON');
            CREATE TABLE recent WITH (STATE_TTL='1 day') AS SELECT SUM(n) AS n FROM src;
            CREATE TABLE ever AS SELECT SUM(n) AS n FROM src
            """);
    script.send("src", "'a' => {'n':1}");
    script.clock.advance(Duration.ofHours(23));
    script.send("src", "'b' => {'n':10}");
    script.clock.advance(Duration.ofHours(2));

    assertThat(script.table("recent")).containsExactly("1 => {'n':10}");
    assertThat(script.table("ever")).containsExactly("1 => {'n':11}");
    assertThat(script.send("src", "'a' => -").table("recent")).containsExactly("1 => {'n':10}");
  }

  /** Plain digits are read without the parser, which the spaces bring back. */
  @ParameterizedTest
  @CsvSource({
    "INT, 0",
    "INT, 007",
    "INT, 999999999",
    "INT, 2147483648",
    "BIGINT, 999999999999999999",
    "BIGINT, 9223372036854775808"
  })
  void keyOfDigitsIsReadAsTheParserReadsIt(String type, String digits) {
    String sql =
        "CREATE STREAM s (k "
            + type
            + " KEY, n INT) WITH (FORMAT='JSON'); CREATE STREAM r AS SELECT * FROM s";

    assertThat(new LocalScript(sql).send("s", digits + " => {}").records("r"))
        .isEqualTo(new LocalScript(sql).send("s", " " + digits + "  => {}").records("r"));
  }
}
