package io.tenon.connect.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.sql.tree.Cast;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A CAST and the converters' {@code schema} option read types by the same grammar. */
class TypeGrammarTest {
  private static final String BEFORE_TYPE = "CAST(a AS ";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BOOLEAN",
        "integer",
        "BIGINT",
        "DOUBLE",
        "VARCHAR(STRING)",
        "BYTES",
        "DATE",
        "TIME",
        "TIMESTAMP",
        "DECIMAL(5)",
        "DECIMAL(12, 2)",
        "ARRAY<ARRAY<STRING>>",
        "MAP<STRING, DECIMAL(4,1)>",
        "STRUCT<>",
        "STRUCT<id BIGINT, `two words` STRUCT<at TIMESTAMP>>"
      })
  void castAndSchemaOptionGiveTheSameSchema(String type) {
    assertThat(inCast(type)).isEqualTo(TypeNotation.parse(type, false).schema());
  }

  @Test
  void keywordsOfEitherGrammarMayNameFields() {
    String type = "STRUCT<select INT, from INT, key INT, header INT, array INT>";

    assertThat(inCast(type).fields())
        .extracting(Field::name)
        .containsExactly("select", "from", "key", "header", "array");
    assertThat(TypeNotation.parse(type, false).schema()).isEqualTo(inCast(type));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          ARRAY<FLOAT>          # 7  # expected a type (
          VARCHAR(10)           # 9  # expected no length
          DECIMAL(2, 3)         # 12 # expected a scale from 0 to 2
          MAP<STRING>           # 11 # expected a comma
          STRUCT<a INT, A INT>  # 15 # there is a second
          """)
  void castAndSchemaOptionReportTheSameErrorAtTheSameToken(
      String type, int position, String problem) {
    assertThatThrownBy(() -> TypeNotation.parse(type, false))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith("at position " + position + ": " + problem);
    assertThatThrownBy(() -> inCast(type))
        .isInstanceOf(ParsingException.class)
        .hasMessageStartingWith(
            "at position " + (BEFORE_TYPE.length() + position) + ": " + problem);
  }

  private static Schema inCast(String type) {
    return ((Cast) StatementParser.parseExpression(BEFORE_TYPE + type + ")")).type();
  }
}
