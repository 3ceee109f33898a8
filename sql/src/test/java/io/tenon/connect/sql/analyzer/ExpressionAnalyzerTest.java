package io.tenon.connect.sql.analyzer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.sql.parser.StatementParser;
import io.tenon.connect.sql.tree.SemanticException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Analysis learns what it needs of a function from the function's descriptor. */
class ExpressionAnalyzerTest {
  private static final Scope SCOPE = Scope.schemaless(List.of());

  @ParameterizedTest
  @CsvSource({
    "UCASE(a), false",
    "UNIX_TIMESTAMP(a), false",
    "UNIX_TIMESTAMP(), true",
    "UCASE(HEADER(a)), true"
  })
  void determinismDecidesWhetherACallReadsMoreThanItsRow(String source, boolean readsPosition) {
    assertThat(analyze(source).readsPosition()).isEqualTo(readsPosition);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ROUND()", "ROUND(*)", "ROUND(a, 1, 2)"})
  void callThatDoesNotFitTheSignatureIsRefused(String source) {
    assertThatThrownBy(() -> analyze(source))
        .isInstanceOf(SemanticException.class)
        .hasMessageEndingWith("it is called as ROUND(number[, places])");
  }

  @Test
  void timeUnitIsNoColumn() {
    assertThat(analyze("TIMESTAMPADD(DAYS, n, at)").columns()).containsExactly("n", "at");
  }

  @Test
  void tableFunctionIsAllowedOnlyInASelectList() {
    assertThat(analyzeItem("UCASE(EXPLODE(a))").explodes()).isTrue();
    assertThat(analyzeItem("UCASE(a)").explodes()).isFalse();
    assertThatThrownBy(() -> analyze("EXPLODE(a)")).hasMessageContaining("among the items");
    assertThatThrownBy(() -> analyzeItem("EXPLODE(EXPLODE(a))"))
        .hasMessageContaining("not inside another");
  }

  private static ExpressionAnalysis analyze(String source) {
    return ExpressionAnalyzer.analyze(StatementParser.parseExpression(source), SCOPE);
  }

  private static ExpressionAnalysis analyzeItem(String source) {
    return ExpressionAnalyzer.analyzeSelectItem(StatementParser.parseExpression(source), SCOPE);
  }
}
