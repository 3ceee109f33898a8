package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Transforms.apply;
import static io.tenon.connect.transforms.Transforms.record;
import static io.tenon.connect.transforms.Transforms.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every operation that asks whether two values are equal gets the answer that keys give. */
class EqualityTest {
  private static final List<String> TESTS =
      List.of(
          "x = y",
          "NOT (x <> y)",
          "x IN (y)",
          "x IS NOT DISTINCT FROM y",
          "NULLIF(x, y) IS NULL",
          "CASE x WHEN y THEN TRUE ELSE FALSE END",
          "ARRAY_CONTAINS(xs, y)",
          "xs[1] = ys[1]",
          "xs = ys",
          "STRUCT(f := x) = STRUCT(f := y)",
          "MAP('k' := xs) = MAP('k' := ys)");

  private static final List<String> VALUES =
      List.of(
          "1",
          "1.0",
          "'1'",
          "'1.0'",
          "'01'",
          "'1e0'",
          "1.5",
          "'1.5'",
          "'1.50'",
          "0",
          "-0.0",
          "'0'",
          "9007199254740993",
          "9007199254740992.0",
          "9007199254740992",
          "true",
          "'true'",
          "'yes'",
          "'a'",
          "'A'",
          "'2024-03-01T10:00:00Z'",
          "'2024-03-01T11:00:00+01:00'",
          "[1]",
          "['1']",
          "[1.0,null]",
          "[1,null]",
          "[[1]]",
          "{'a':1,'b':[2]}",
          "{'b':['2'],'a':1.0}",
          "{'a':1}");

  @Test
  void withNoSchemaEachAnswerIsThatOfTheKeys() {
    List<Select<SinkRecord>> selects =
        TESTS.stream()
            .map(test -> Transforms.<SinkRecord>select("SELECT " + test + " AS r"))
            .toList();
    for (String x : VALUES) {
      for (String y : VALUES) {
        Object row = Transforms.map(row(x, y));
        boolean sameKeys =
            Arrays.equals(
                Keys.encode(null, Rows.get(row, "x")), Keys.encode(null, Rows.get(row, "y")));
        for (int i = 0; i < TESTS.size(); i++) {
          try {
            assertThat(Rows.get(selects.get(i).apply(record(null, row(x, y))).value(), "r"))
                .as("%s of %s and %s", TESTS.get(i), x, y)
                .isEqualTo(sameKeys);
          } catch (BadRecordException cannotBeCompared) {
            assertThat(sameKeys).as("%s of %s and %s is refused", TESTS.get(i), x, y).isFalse();
          }
        }
        assertThat(result("ARRAY_LENGTH(ARRAY_DISTINCT(ARRAY_CONCAT(xs, ys)))", row(x, y)))
            .as("%s and %s", x, y)
            .isEqualTo(sameKeys ? 1 : 2);
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          INT           | 3                      | STRING       | '3'                         | true
          INT           | 3                      | STRING       | '3.0'                       | true
          INT           | 3                      | DECIMAL(4,2) | 3.00                        | true
          DECIMAL(4,2)  | 0.10                   | DOUBLE       | 0.1                         | true
          BIGINT        | 9007199254740992       | DOUBLE       | 9007199254740992            | true
          BIGINT        | 9007199254740993       | DOUBLE       | 9007199254740992            | false
          STRING        | '3'                    | STRING       | '3.0'                       | false
          BOOLEAN       | true                   | STRING       | 'YES'                       | true
          TIMESTAMP     | '2024-03-01T10:00:00Z' | STRING       | '2024-03-01 11:00:00+01:00' | true
          DATE          | '2024-03-01'           | STRING       | '2024/3/2'                  | false
          """)
  void declaredTypeLeadsInSqlAsInAJoin(
      String type, String x, String other, String y, boolean equal) {
    Struct row =
        struct("x %1$s, xs ARRAY<%1$s>, y %2$s, ys ARRAY<%2$s>".formatted(type, other), row(x, y));
    Schema column = row.schema().field("x").schema();

    for (String test : TESTS) {
      assertThat(result(test, row)).as(test).isEqualTo(equal);
    }
    Object probe = Keys.encoding(column).from(row.schema().field("y").schema()).apply(row.get("y"));
    assertThat(Arrays.equals(Keys.encode(column, row.get("x")), (byte[]) probe)).isEqualTo(equal);
  }

  @Test
  void mergedKeysAreEqualJustWhenTheirEncodingsAre() {
    List<Object> spellings = List.of(1L, 1.0, "1", "1.00", "1e0", 10L, "1e1", 0L, -0.0, 1.5);
    for (Object x : spellings) {
      for (Object y : spellings) {
        boolean sameKeys =
            Arrays.equals(
                Keys.encode(Schema.FLOAT64_SCHEMA, x), Keys.encode(Schema.FLOAT64_SCHEMA, y));
        for (var column : List.of(Numbers.DECIMAL.from(null), Numbers.FLOAT64.from(null))) {
          assertThat(
                  Keys.identity(new Object[] {column.apply(x)})
                      .equals(Keys.identity(new Object[] {column.apply(y)})))
              .as("%s and %s", x, y)
              .isEqualTo(sameKeys);
        }
      }
    }
  }

  @Test
  void anotherSpellingOfANumberNeedsATypeToBeReadAs() {
    String row = "{'a':[3],'price':'12.50','total':12.5}";

    assertThat(result("a[1] = '3' AND a = ARRAY['3'] AND '1' = 1", row)).isEqualTo(true);
    assertThat(result("'1' = '1.0'", row)).isEqualTo(false);
    assertThat(result("price = 12.5 AND CAST(price AS DECIMAL(4,2)) = total", row)).isEqualTo(true);
    assertThatThrownBy(() -> result("price = total", row))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("CAST one of them");
    assertThatThrownBy(() -> result("1 = '1.0'", row))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("CAST one of them");
  }

  private static String row(String x, String y) {
    return "{'x':%1$s,'xs':[%1$s],'y':%2$s,'ys':[%2$s]}".formatted(x, y);
  }

  private static Object result(String expression, Object row) {
    return Rows.get(apply("SELECT " + expression + " AS r", record(null, row)).value(), "r");
  }
}
