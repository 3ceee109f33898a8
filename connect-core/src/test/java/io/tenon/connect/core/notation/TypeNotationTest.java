package io.tenon.connect.core.notation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Objects;
import org.apache.kafka.connect.data.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypeNotationTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BOOLEAN                     | boolean
          int                         | int32
          Integer                     | int32
          bigint                      | int64
          DOUBLE                      | float64
          varchar                     | string
          VARCHAR(STRING)             | string
          BYTES                       | bytes
          decimal ( 10 , 2 )          | Decimal{scale=2, connect.decimal.precision=10}
          DECIMAL(5)                  | Decimal{scale=0, connect.decimal.precision=5}
          DATE                        | Date
          time                        | Time
          timestamp                   | Timestamp
          ARRAY<ARRAY<INT>>           | [[int32]]
          MAP<STRING,ARRAY<BIGINT>>   | string->[int64]
          STRUCT<a INT, b STRUCT<>>   | (a int32, b ())
          """)
  void bareTypeHasNoColumns(String text, String type) {
    Declaration declared = TypeNotation.parse(text, false);

    assertThat(describe(declared.schema())).isEqualTo(type);
    assertThat(declared.schema().isOptional()).isTrue();
    assertThat(declared.columns()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
              id BIGINT                        | (id int64)
              ( Id bigint ,tags ARRAY<STRING> )| (Id int64, tags [string])
              date DATE, key INT               | (date Date, key int32)
              `first name` STRING, "a""b" INT  | (first name string, a"b int32)
              `id` INT, `ID` INT               | (id int32, ID int32)
              a INT /* b, */, c INT -- d INT   | (a int32, c int32)
          a INT, h BYTES HEADER('x-y')     | (a int32)
          h ARRAY<BYTES> HEADERS, a INT    | (a int32)
          größe INT                        | (größe int32)
          """)
  void columnsKeepTheirSpelling(String text, String row) {
    Declaration declared = TypeNotation.parse(text, false);

    assertThat(describe(declared.schema())).isEqualTo(row);
    assertThat(declared.columns()).allMatch(column -> column.schema().isOptional()).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"KEY", "primary key"})
  void oneListServesKeyAndValue(String mark) {
    String text = "id BIGINT " + mark + ",\n  name STRING";

    assertThat(describe(TypeNotation.parse(text, true).schema())).isEqualTo("(id int64)");
    assertThat(describe(TypeNotation.parse(text, false).schema())).isEqualTo("(name string)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BIGNT                  | 1  | expected a type
          id BIGINT, name STRNG  | 17 | found "STRNG"
          id BIGINT name STRING  | 11 | expected a comma or the end
          id BIGINT,             | 11 | expected a name, found the end
          id, name               | 3  | expected a type
          ARRAY<INT              | 10 | expected >
          ARRAY(INT)             | 6  | as in ARRAY<STRING>
          MAP<STRING>            | 11 | the type of the map's values
          p DECIMAL              | 10 | as in DECIMAL(10,2)
          DECIMAL(2,3)           | 11 | a scale from 0 to 2
          DECIMAL(99999999999,0) | 9  | a precision from 1 to 1000
          VARCHAR(20)            | 9  | no length
          id INT, ID INT         | 9  | a second "ID"
          `id INT                | 1  | never closed
          (id INT                | 8  | a comma or )
          """)
  void mistakeIsRefusedWithItsPosition(String text, int position, String problem) {
    assertThatThrownBy(() -> TypeNotation.parse(text, false))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("at position " + position + ": ")
        .hasMessageContaining(problem);
  }

  @Test
  void deepNestingIsRefused() {
    assertThatThrownBy(() -> TypeNotation.parse("ARRAY<".repeat(100_000), false))
        .hasMessageContaining("nested more than 100 deep");
  }

  private static String describe(Schema schema) {
    return switch (schema.type()) {
      case ARRAY -> "[" + describe(schema.valueSchema()) + "]";
      case MAP -> describe(schema.keySchema()) + "->" + describe(schema.valueSchema());
      case STRUCT ->
          schema.fields().stream()
              .map(field -> field.name() + " " + describe(field.schema()))
              .collect(joining(", ", "(", ")"));
      default ->
          schema.name() == null
              ? schema.type().getName()
              : schema.name().replaceFirst(".*\\.", "") + Objects.toString(schema.parameters(), "");
    };
  }
}
