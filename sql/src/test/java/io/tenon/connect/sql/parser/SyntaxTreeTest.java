package io.tenon.connect.sql.parser;

import static io.tenon.connect.sql.parser.StatementParser.parseExpression;
import static io.tenon.connect.sql.parser.StatementParser.parseSelect;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.sql.tree.ColumnReference;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.OperatorCall;
import io.tenon.connect.sql.tree.SelectStatement;
import io.tenon.connect.sql.tree.SqlOperator;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SyntaxTreeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          a+b*2                        # (a /* first */ + (b * 2))
          a - b - c                    # (a - b) - c
          a != 1                       # a <> 1
          a NOT IN (1, 2)              # NOT (a IN (1, 2))
          a is not null or true        # NOT a IS NULL OR TRUE
          ucase(o.name)                # UCASE( o . name )
          a->b.c[1]                    # a -> b -> c [ 1 ]
          `a b`                        # "a b"
          DATE '2024-03-01'            # CAST('2024-03-01' AS date)
          CAST(a AS ARRAY<INTEGER>)    # cast(a as array < int >)
          CASE a WHEN 1 THEN b END     # case  a  when  1  then  b  end
          STRUCT(x:=MAP('k':=a))       # struct( x := map( 'k' := a ) )
          """)
  void expressionsThatSayTheSameAreEqualWhereverTheyStand(String one, String other) {
    Expression indented = parseExpression("\n   " + other);
    assertThat(parseExpression(one)).isEqualTo(indented).hasSameHashCodeAs(indented);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          a + b * 2                    # (a + b) * 2
          a - b - c                    # a - (b - c)
          a < b                        # a <= b
          1                            # '1'
          1                            # -1
          'x'                          # 'X'
          o.id                         # c.id
          ROWTIME                      # `ROWTIME`
          f()                          # f(*)
          CAST(a AS DECIMAL(10, 2))    # CAST(a AS DECIMAL(11, 2))
          CASE WHEN a THEN b END       # CASE WHEN a THEN b ELSE c END
          STRUCT(x := 1)               # STRUCT(y := 1)
          """)
  void expressionsThatDifferAreNotEqual(String one, String other) {
    assertThat(parseExpression(one)).isNotEqualTo(parseExpression(other));
  }

  @Test
  void statementsAreComparedByEveryClause() {
    SelectStatement statement = parseSelect("SELECT a AS x FROM t o WHERE b PARTITION BY c");

    assertThat(statement)
        .isEqualTo(parseSelect("select a x\nfrom t as o\nwhere b\npartition by c emit changes;"))
        .isNotIn(
            parseSelect("SELECT a AS y FROM t o WHERE b PARTITION BY c"),
            parseSelect("SELECT a AS x FROM t WHERE b PARTITION BY c"),
            parseSelect("SELECT a AS x FROM t o PARTITION BY c"),
            parseSelect("SELECT a AS x FROM t o WHERE b"));
  }

  @Test
  void equalNodesKeepTheirOwnLocations() {
    OperatorCall sum = (OperatorCall) parseExpression("a*2 + a * 2");
    Expression left = sum.operands().get(0);
    Expression right = sum.operands().get(1);

    assertThat(sum.operator()).isEqualTo(SqlOperator.ADD);
    assertThat(left).isEqualTo(right);
    assertThat(left.location()).hasToString("at position 1, a*2");
    assertThat(right.location()).hasToString("at position 7, a * 2");
  }

  @Test
  void rewritingReachesEveryKindOfChildInSourceOrder() {
    String template =
        "CASE %s WHEN f(%s) THEN CAST(%s AS INT) + %s->x ELSE STRUCT(y := ARRAY[%s]) END";
    List<String> visited = new ArrayList<>();

    Expression rewritten =
        upperCaseColumns(parseExpression(template.formatted("a", "b", "c", "d", "e")), visited);

    assertThat(visited).containsExactly("a", "b", "c", "d", "e");
    assertThat(rewritten).isEqualTo(parseExpression(template.formatted("A", "B", "C", "D", "E")));
  }

  private static Expression upperCaseColumns(Expression node, List<String> visited) {
    if (node instanceof ColumnReference column) {
      visited.add(column.name().value());
      return new ColumnReference(column.name().toUpperCase());
    }
    return node.mapChildren(child -> upperCaseColumns(child, visited));
  }
}
