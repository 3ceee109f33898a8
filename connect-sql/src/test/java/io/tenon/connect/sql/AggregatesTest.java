package io.tenon.connect.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.sql.aggregate.AggregateOverflowException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each aggregate function, over a stream and over a table whose rows come and go. */
class AggregatesTest {
  private static final String COLUMNS =
      "g STRING, i INT, x DOUBLE, d DECIMAL(5,2), s STRING, a ARRAY<INT>, t TIMESTAMP";

  private static final String[] ROWS = {
    "1 => {'g':'k','i':3,'x':0.1,'d':1.10,'s':'b','a':[1,2],'t':2000}",
    "2 => {'g':'k','i':-1,'x':0.2,'d':2.25,'s':'a','a':[null,4],'t':1000}",
    "3 => {'g':'k','i':3,'x':0.3,'d':-0.05,'s':'b','t':3000}",
    "4 => {'g':'k'}"
  };

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          COUNT(*)                          | 4
          COUNT()                           | 4
          count(i)                          | 3
          COUNT(DISTINCT i)                 | 2
          COUNT_DISTINCT(a)                 | 2
          COUNT(*) FILTER (WHERE i > 0)     | 2
          SUM(i)                            | 5
          SUM(x)                            | 0.6
          SUM(d)                            | 3.30
          SUM(i) FILTER (WHERE FALSE)       | 0
          SUM_LIST(a)                       | 7
          AVG(d)                            | 1.0999999999999999
          AVG(i + 1) FILTER (WHERE i = 3)   | 4.0
          AVG(i) FILTER (WHERE i IS NULL)   | 0.0
          MIN(i)                            | -1
          MIN(d)                            | -0.05
          MAX(s)                            | 'b'
          MAX(t)                            | 3000
          MAX(x) FILTER (WHERE i > 9)       | null
          MAX(*) - MIN(ROWTIME)             | 0
          TOPK(i, 2)                        | [3,3]
          TOPK(i, 9)                        | [3,3,-1]
          TOPK(x, s, i, 1)                  | [{'sort_col':0.3,'col0':'b','col1':3}]
          TOPKDISTINCT(i, 2)                | [3,-1]
          EARLIEST_BY_OFFSET(s)             | 'b'
          EARLIEST_BY_OFFSET(x, 2)          | [0.1,0.2]
          LATEST_BY_OFFSET(x)               | 0.3
          LATEST_BY_OFFSET(x, FALSE)        | null
          LATEST_BY_OFFSET(a, TRUE)         | [null,4]
          LATEST_BY_OFFSET(x, 2)            | [0.2,0.3]
          LATEST_BY_OFFSET(x, 2, FALSE)     | [0.3,null]
          COLLECT_LIST(s)                   | ['b','a','b',null]
          ARRAY_SORT(COLLECT_SET(s))        | ['a','b',null]
          HISTOGRAM(s)                      | {'a':1,'b':2}
          ATTR(g)                           | 'k'
          ATTR(i)                           | null
          STDDEV_SAMP(x)                    | 0.1
          STDDEV_SAMPLE(x)                  | 0.1
          STDDEV_SAMPLE(i) FILTER (WHERE i < 0) | 0.0
          CORRELATION(x, -2 * x)            | -1.0
          CORRELATION(x, 1)                 | 'NaN'
          """)
  void resultIsTheSameOverAStreamAndOverATableThatEndsWithItsRows(String call, String expected) {
    LocalScript stream = script("STREAM", "KEY", call).send("src", ROWS);
    LocalScript table =
        script("TABLE", "PRIMARY KEY", call)
            .send(
                "src",
                "9 => {'g':'k','i':99,'x':1e20,'d':99,'s':'z','a':[9],'t':9000}",
                "2 => {'g':'k','i':-99,'x':'NaN','d':-99,'s':'','a':[],'t':0}"
                    .replace("'NaN'", call.matches("SUM.*|MAX.*") ? "'NaN'" : "7"),
                "8 => {'g':'k','i':50}")
            .send("src", ROWS)
            .send("src", "9 => -", "8 => {'g':'other','i':50}", "8 => -");

    assertThat(stream.table("res")).containsExactly("k => {'v':" + expected + "}");
    assertThat(table.table("res")).isEqualTo(stream.table("res"));
    assertThat(table.errors()).isEmpty();
  }

  @Test
  void setOfAStreamIsInOrderOfFirstAppearanceAndKeepsTheOrderOfAnArray() {
    LocalScript script =
        new LocalScript(
                """
                CREATE STREAM src (a ARRAY<STRING>) WITH (FORMAT='JSON');
                CREATE TABLE res AS SELECT COLLECT_SET(e) AS v, LATEST_BY_OFFSET(e) AS l FROM (SELECT EXPLODE(a) AS e FROM src)
                """)
            .send("src", "- => {'a':['c','a','c']}", "- => {'a':['z','b']}");

    assertThat(script.table("res")).containsExactly("1 => {'v':['c','a','z','b'],'l':'b'}");
  }

  @Test
  void emptiedGroupIsATombstoneAndLeavesNothingInItsStore() {
    LocalScript script =
        script("TABLE", "PRIMARY KEY", "MAX(i) + COUNT(DISTINCT s)")
            .send("src", ROWS[0], ROWS[1], "1 => -", "2 => -", "2 => -");

    assertThat(script.records("res"))
        .containsExactly("k => {'v':4}", "k => {'v':5}", "k => {'v':0}", "k => -");
    assertThat(script.engine.store("res.groups", 0).range(new byte[0], new byte[] {-1}, 9))
        .isEmpty();
    assertThat(script.engine.store("src.rows", 0).range(new byte[0], new byte[] {-1}, 9)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"500, 1", "0, 3"})
  void changesAreConflatedUnlessEveryUpdateIsAskedFor(int interval, int results) {
    LocalScript script = script("TABLE", "PRIMARY KEY", "SUM(i)", "emit.interval.ms=" + interval);

    Stream.of(ROWS[0], ROWS[1], "1 => {'g':'k','i':7}").forEach(row -> script.append("src", row));

    assertThat(script.records("res")).hasSize(results).endsWith("k => {'v':6}");
  }

  @ParameterizedTest
  @CsvSource({
    "SUM(i), 'i':2147483647, an INT",
    "SUM(d), 'd':999, DECIMAL(5",
    "SUM(x), 'x':1e308, a DOUBLE"
  })
  void overflowFailsInsteadOfWrapping(String call, String field, String type) {
    String row = "- => {'g':'k','" + field.replace("'", "").replace(":", "':") + "}";
    LocalScript script = script("STREAM", "KEY", call).send("src", row);

    assertThatThrownBy(() -> script.send("src", row))
        .isInstanceOf(AggregateOverflowException.class)
        .hasMessageContaining("does not fit in " + type);
  }

  private static LocalScript script(String kind, String key, String call, String... settings) {
    return new LocalScript(
        """
        CREATE %s src (id STRING %s, %s) WITH (VALUE_FORMAT='JSON');
        CREATE TABLE res AS SELECT g, %s AS v FROM src GROUP BY g EMIT CHANGES;
        """
            .formatted(kind, key, COLUMNS, call),
        settings);
  }
}
