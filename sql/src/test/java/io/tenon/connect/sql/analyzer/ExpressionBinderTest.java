package io.tenon.connect.sql.analyzer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.sql.eval.BoundExpression;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.parser.StatementParser;
import io.tenon.connect.sql.tree.SemanticException;
import io.tenon.connect.sql.type.DataType;
import io.tenon.connect.sql.type.TypeKind;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Binds expressions over the two relations of a join. */
class ExpressionBinderTest {
  private static final Schema KEY = SchemaBuilder.struct().field("id", Schema.INT64_SCHEMA).build();
  private static final Schema ADDRESS =
      SchemaBuilder.struct().field("city", Schema.STRING_SCHEMA).build();
  private static final Schema ORDER =
      SchemaBuilder.struct()
          .field("customer_id", Schema.INT64_SCHEMA)
          .field("total", Schema.INT32_SCHEMA)
          .field("note", Schema.STRING_SCHEMA)
          .build();
  private static final Schema CUSTOMER =
      SchemaBuilder.struct()
          .field("name", Schema.STRING_SCHEMA)
          .field("address", ADDRESS)
          .field("note", Schema.BOOLEAN_SCHEMA)
          .build();
  private static final ScopedRelation ORDERS =
      new ScopedRelation(List.of("orders", "o"), DataType.of(KEY), DataType.of(ORDER));
  private static final Scope JOIN =
      Scope.of(
          ORDERS,
          new ScopedRelation(List.of("customers", "c"), DataType.of(KEY), DataType.of(CUSTOMER)));

  private final Struct customer =
      new Struct(CUSTOMER)
          .put("name", "Ada")
          .put("address", new Struct(ADDRESS).put("city", "Bonn"))
          .put("note", true);

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          o.id                   # BIGINT  # 1
          c.id                   # BIGINT  # 7
          CUSTOMERS.id           # BIGINT  # 7
          o.note                 # STRING  # gift
          c.note                 # BOOLEAN # true
          total                  # INT     # 30
          NAME                   # STRING  # Ada
          address.city           # STRING  # Bonn
          c.address.city         # STRING  # Bonn
          o.ROWTOPIC             # STRING  # orders
          c.ROWTOPIC             # STRING  # customers
          c.ROWKEY->id           # BIGINT  # 7
          o.customer_id = c.id   # BOOLEAN # true
          total + LEN(name)      # INT     # 33
          """)
  void columnHasTheTypeAndTheValueOfItsOwnRelation(String source, TypeKind kind, String value) {
    BoundExpression bound = bind(source, JOIN);

    assertThat(bound.kind()).isEqualTo(kind);
    assertThat(bound.evaluator().evaluate(orderJoinedWith(CUSTOMER, customer))).hasToString(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          1 + id      # at position 5, id: it is ambiguous; qualify the column with o or c
          note        # at position 1, note: it is ambiguous; qualify the column with o or c
          ROWTIME     # at position 1, ROWTIME: it is ambiguous; qualify the column with o or c
          price       # at position 1, price: no relation has a column "price"
          x.total     # at position 1, x: no relation has a column "x"
          c.total     # at position 1, c.total:
          c.note + 1  # at position 1, c.note + 1: expected a number, found a BOOLEAN
          """)
  void ambiguousAbsentOrMistypedColumnIsASemanticError(String source, String message) {
    assertThatThrownBy(() -> bind(source, JOIN))
        .isInstanceOf(SemanticException.class)
        .hasMessageStartingWith(message);
  }

  @Test
  void schemalessRelationMayHaveAnyColumn() {
    Scope scope = Scope.of(ORDERS, new ScopedRelation(List.of("c"), DataType.ANY, DataType.ANY));
    EvaluationContext context = orderJoinedWith(null, Map.of("name", "Ada"));

    assertThat(bind("name", scope).evaluator().evaluate(context)).isEqualTo("Ada");
    assertThat(bind("o.total", scope).evaluator().evaluate(context)).isEqualTo(30);
    assertThatThrownBy(() -> bind("total", scope)).hasMessageContaining("it is ambiguous");
  }

  @Test
  void analysisTellsARelationFromAColumnWithFields() {
    ExpressionAnalysis analysis = analyze("o.note || address.city", JOIN);

    assertThat(analysis.expression())
        .isEqualTo(StatementParser.parseExpression("o.note || address->city"));
    assertThat(analysis.columns()).containsExactly("note", "address");
  }

  private static ExpressionAnalysis analyze(String source, Scope scope) {
    return ExpressionAnalyzer.analyze(StatementParser.parseExpression(source), scope);
  }

  private static BoundExpression bind(String source, Scope scope) {
    return new ExpressionBinder(scope).bind(analyze(source, scope).expression());
  }

  private static EvaluationContext orderJoinedWith(Schema schema, Object customer) {
    Struct order = new Struct(ORDER).put("customer_id", 7L).put("total", 30).put("note", "gift");
    EvaluationContext right = context("customers", 7, schema, customer, List.of());
    return context("orders", 1, ORDER, order, List.of(right));
  }

  private static EvaluationContext context(
      String topic, long id, Schema schema, Object row, List<EvaluationContext> others) {
    Struct key = new Struct(KEY).put("id", id);
    return new EvaluationContext(
        new SinkRecord(topic, 0, KEY, key, schema, row, 0),
        new SchemaAndValue(KEY, key),
        new SchemaAndValue(schema, row),
        others);
  }
}
