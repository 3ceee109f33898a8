package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.Nested;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Scalars;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.grammar.SqlParser;
import java.util.List;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** A parsed expression that gives one result for a record. */
public final class Formula {
  private final Node node;
  private final List<String> columns;
  private final boolean readsPosition;

  /** The builder has built this node and no other. */
  Formula(Node node, TreeBuilder builder) {
    this.node = node;
    columns = List.copyOf(builder.columns);
    readsPosition = builder.readsPosition;
    node.bind(Scope.open());
  }

  /** Gives a Boolean. Throws {@link IllegalArgumentException} with a mistake's position. */
  public static Formula condition(String source) {
    return of(
        source,
        Syntax.parse(source, SqlParser::formula).expression(),
        List.of(),
        Type.BOOLEAN,
        Parameter.BOOLEAN);
  }

  /** Gives text. The qualifiers are those of {@link Statement#qualifiers}. */
  public static Formula text(String source, List<String> qualifiers) {
    return of(
        source,
        Syntax.parse(source, SqlParser::formula).expression(),
        qualifiers,
        Type.STRING,
        Parameter.AS_TEXT);
  }

  static Formula of(
      String source,
      SqlParser.ExpressionContext tree,
      List<String> qualifiers,
      Type result,
      Parameter reading) {
    TreeBuilder builder = new TreeBuilder(source, qualifiers);
    List<Node> whole = List.of(builder.expression(tree));
    return new Formula(
        Node.of(
            builder.place(tree),
            whole,
            call -> new Expression(result, call.taking(reading).read(0))),
        builder);
  }

  /** Messages name the option that holds the expression. */
  public Compiled compile(String option, Temporals bareNumbers) {
    return new Compiled(option, bareNumbers);
  }

  /** The formula with its plans, for one thread. */
  public final class Compiled {
    private final Plans<Expression> onRows;
    private final Plans<Expression> onKeys;

    private Compiled(String option, Temporals bareNumbers) {
      onRows = new Plans<>(option, bareNumbers, true, scope -> node.bind(scope).stored());
      onKeys = new Plans<>(option, bareNumbers, false, scope -> node.bind(scope).stored());
    }

    /** A name is a field of the value, or failing that of the key. */
    public SchemaAndValue evaluate(Input input) {
      return evaluate(input.row == null ? onKeys : onRows, input);
    }

    /** Of a condition, which holds neither if it is false nor if it is null. */
    public boolean holds(Input input) {
      return Boolean.TRUE.equals(evaluate(input).value());
    }

    /** The names of the columns that it reads. */
    public List<String> columns() {
      return columns;
    }

    /** Whether it reads a time, an offset or a header, in which records of one key can differ. */
    public boolean readsPosition() {
      return readsPosition;
    }

    /** Whether the key has every column that the formula names, so that it needs no row. */
    public boolean findsAllInKey(Input input) {
      return Rows.hasAll(input.key.value(), columns);
    }

    /** Whether every record of this key and topic gives the same result, tombstones too. */
    public boolean followsFromKey(Input input) {
      return !readsPosition && findsAllInKey(input);
    }

    /**
     * As {@link #evaluate}, with a result that has the same type for a row and its tombstone, if it
     * {@link #followsFromKey}.
     */
    public SchemaAndValue place(Input input) {
      if (!followsFromKey(input)) {
        return evaluate(input);
      }
      for (String name : input.row == null ? List.<String>of() : columns) {
        String inRow = text(input.row, name);
        if (inRow != null && !inRow.equals(text(input.key.value(), name))) {
          throw new BadRecordException(
              "the key and the value differ in "
                  + Names.quote(name)
                  + "; write ROWKEY->"
                  + name
                  + " for the key's, or rename the value's first");
        }
      }
      return evaluate(onKeys, input);
    }

    private static SchemaAndValue evaluate(Plans<Expression> plans, Input input) {
      Expression plan = plans.get(input);
      Object value = plan.code().evaluate(input);
      return value == null ? SchemaAndValue.NULL : new SchemaAndValue(plan.type().schema(), value);
    }

    private static @Nullable String text(@Nullable Object row, String name) {
      SchemaAndValue found = Rows.find(row, name);
      return (String) Nested.apply(Scalars.TEXT.from(found.schema()), found.value());
    }
  }
}
