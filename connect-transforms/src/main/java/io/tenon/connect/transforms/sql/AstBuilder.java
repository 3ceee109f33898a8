package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.notation.TypeNotation;
import io.tenon.connect.core.record.QuotedText;
import io.tenon.connect.transforms.grammar.SqlParser;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/** Turns the parser's tree of an expression into nodes, and notes what they read. */
final class AstBuilder {
  /** The names of the columns that have been read. */
  final Set<String> columns = new LinkedHashSet<>();

  /** Whether anything has been read that a record's tombstone would not have the same. */
  boolean readsPosition;

  /** Whether an EXPLODE may come now. */
  boolean mayExplode;

  boolean explodes;

  /** The members of each STRUCT that has been built. */
  final IdentityHashMap<Node, List<Node>> structs = new IdentityHashMap<>();

  private final String source;
  private final List<String> qualifiers;
  private final IdentityHashMap<Node, Integer> depths = new IdentityHashMap<>();

  /** The qualifiers are the names that FROM gives to the record. */
  AstBuilder(String source, List<String> qualifiers) {
    this.source = source;
    this.qualifiers = qualifiers;
  }

  /** {@code *} with no parent, or {@code parent->*}. */
  record Star(NodeLocation location, @Nullable Node parent) implements Node {
    @Override
    public BoundExpression bind(Scope scope) {
      throw location.semanticError("a star must be the whole of an item");
    }
  }

  Node expression(SqlParser.ExpressionContext tree) {
    return connected(
        tree, tree.conjunction().stream().map(this::conjunction).toList(), LogicalOperators::or);
  }

  NodeLocation location(ParserRuleContext tree) {
    return StatementParser.location(source, tree.getStart(), tree.getStop());
  }

  String name(Token token) {
    return QuotedText.unquote(StatementParser.location(source, token, token).text());
  }

  private Node conjunction(SqlParser.ConjunctionContext tree) {
    return connected(
        tree, tree.negation().stream().map(this::negation).toList(), LogicalOperators::and);
  }

  private Node connected(
      ParserRuleContext tree,
      List<Node> operands,
      Function<CallBinding, BoundExpression> operation) {
    return operands.size() == 1 ? operands.get(0) : node(location(tree), operands, operation);
  }

  private Node negation(SqlParser.NegationContext tree) {
    Node node = concatenation(tree.concatenation());
    SqlParser.TestContext test = tree.test();
    int negations = tree.NOT().size();
    if (test != null) {
      node =
          test(
              StatementParser.location(source, tree.concatenation().getStart(), test.getStop()),
              node,
              test);
      negations += test.getTokens(SqlParser.NOT).size();
    }
    for (int i = 0; i < negations; i++) {
      node = node(location(tree), List.of(node), LogicalOperators::not);
    }
    return node;
  }

  private Node test(NodeLocation location, Node subject, SqlParser.TestContext tree) {
    List<Node> operands = new ArrayList<>(List.of(subject));
    tree.getRuleContexts(SqlParser.ConcatenationContext.class)
        .forEach(operand -> operands.add(concatenation(operand)));
    if (tree instanceof SqlParser.ComparisonContext comparison) {
      String operator = comparison.operator.getText();
      return node(location, operands, call -> Comparisons.bind(call, operator));
    } else if (tree instanceof SqlParser.InContext in) {
      operands.addAll(expressions(in.expressions()));
      return node(location, operands, LogicalOperators::in);
    } else if (tree instanceof SqlParser.LikeContext like) {
      if (like.TEXT() != null) {
        operands.add(literal(like.TEXT().getSymbol(), false));
      }
      return node(location, operands, Regex::like);
    } else if (tree instanceof SqlParser.IsDistinctContext) {
      return node(location, operands, LogicalOperators::isDistinct);
    }
    return node(
        location,
        operands,
        tree instanceof SqlParser.BetweenContext
            ? LogicalOperators::between
            : LogicalOperators::isNull);
  }

  private Node concatenation(SqlParser.ConcatenationContext tree) {
    return connected(tree, tree.sum().stream().map(this::sum).toList(), TextFunctions::join);
  }

  private Node sum(SqlParser.SumContext tree) {
    return chain(
        tree.product(),
        tree.operators,
        product -> chain(product.signed(), product.operators, this::signed));
  }

  private <T extends ParserRuleContext> Node chain(
      List<T> terms, List<Token> operators, Function<T, Node> builder) {
    Node node = builder.apply(terms.get(0));
    for (int i = 1; i < terms.size(); i++) {
      node =
          node(
              StatementParser.location(source, terms.get(0).getStart(), terms.get(i).getStop()),
              List.of(node, builder.apply(terms.get(i))),
              Arithmetic.of(operators.get(i - 1).getText())::bind);
    }
    return node;
  }

  private Node signed(SqlParser.SignedContext tree) {
    List<Token> signs = tree.signs;
    Node node;
    if (!signs.isEmpty()
        && tree.primary().getStart().getType() == SqlParser.NUMBER
        && tree.step().isEmpty()) {
      // The sign is part of the number, so that the least INT is an INT.
      node = literal(tree.primary().getStart(), signs.get(signs.size() - 1).getText().equals("-"));
      signs = signs.subList(0, signs.size() - 1);
    } else {
      node = path(tree.primary(), tree.step());
    }
    for (Token sign : signs) {
      node =
          node(
              location(tree),
              List.of(node),
              sign.getText().equals("-") ? Arithmetic::negate : Arithmetic::unaryPlus);
    }
    return node;
  }

  private Node path(SqlParser.PrimaryContext start, List<SqlParser.StepContext> steps) {
    boolean qualified =
        start instanceof SqlParser.ColumnContext
            && !steps.isEmpty()
            && steps.get(0).getStart().getText().equals(".")
            && qualifiers.stream().anyMatch(name(start.getStart())::equalsIgnoreCase);
    Node node = qualified ? null : primary(start);
    for (SqlParser.StepContext step : steps) {
      NodeLocation location = StatementParser.location(source, start.getStart(), step.getStop());
      if (step.star != null) {
        node = new Star(location, node);
      } else if (node == null) {
        node = column(location, step.getStop());
      } else if (step.arrow == null) {
        node = node(location, List.of(node, expression(step.expression())), FieldAccess::subscript);
      } else {
        node =
            within(location, List.of(node), new Node.Member(location, node, name(step.getStop())));
      }
    }
    return requireNonNull(node);
  }

  private Node primary(SqlParser.PrimaryContext tree) {
    NodeLocation location = location(tree);
    if (tree instanceof SqlParser.ColumnContext) {
      return column(location, tree.getStart());
    } else if (tree instanceof SqlParser.LiteralContext) {
      return literal(tree.getStart(), false);
    } else if (tree instanceof SqlParser.ParenthesizedContext inner) {
      return expression(inner.expression());
    } else if (tree instanceof SqlParser.CallContext call) {
      return call(call);
    } else if (tree instanceof SqlParser.CaseContext choice) {
      return choice(choice);
    } else if (tree instanceof SqlParser.CastContext cast) {
      return cast(location, expression(cast.expression()), location(cast.type()));
    } else if (tree instanceof SqlParser.TypedLiteralContext) {
      return cast(
          location,
          literal(tree.getStop(), false),
          StatementParser.location(source, tree.getStart(), tree.getStart()));
    } else if (tree instanceof SqlParser.ArrayContext array) {
      return node(location, expressions(array.expressions()), Constructors::array);
    } else if (tree instanceof SqlParser.MapContext map) {
      return node(
          location, map.expression().stream().map(this::expression).toList(), Constructors::map);
    }
    return struct((SqlParser.StructContext) tree);
  }

  private Node column(NodeLocation location, Token token) {
    String word = token.getType() == SqlParser.WORD ? token.getText().toUpperCase(Locale.ROOT) : "";
    Node pseudo = ColumnBinder.pseudo(word);
    if (pseudo != null) {
      readsPosition |= !word.equals("ROWKEY") && !word.equals("ROWTOPIC");
      return new Node.Pseudo(name(token), pseudo);
    }
    columns.add(name(token));
    return new Node.ColumnRef(location, name(token));
  }

  private Node literal(Token token, boolean negative) {
    NodeLocation location = StatementParser.location(source, token, token);
    BoundExpression literal =
        switch (token.getType()) {
          case SqlParser.NULL -> BoundExpression.NULL;
          case SqlParser.NUMBER ->
              Literals.number((negative ? "-" : "") + location.text(), location);
          case SqlParser.TEXT -> Literals.text(location.text());
          default -> BoundExpression.of(DataType.BOOLEAN, token.getType() == SqlParser.TRUE);
        };
    return scope -> literal;
  }

  private Node call(SqlParser.CallContext tree) {
    NodeLocation location = location(tree);
    String name = tree.WORD().getText().toUpperCase(Locale.ROOT);
    FunctionDescriptor function =
        FunctionRegistry.named(
            name, StatementParser.location(source, tree.getStart(), tree.getStart()));
    List<SqlParser.ExpressionContext> trees =
        tree.expressions() == null ? List.of() : tree.expressions().expression();
    if (tree.star != null || !function.takes(trees.size())) {
      throw location.semanticError("it is called as " + function.signature());
    } else if (name.equals(CollectionFunctions.EXPLODE)) {
      return explode(location, function, trees.get(0));
    }
    readsPosition |= trees.isEmpty() || name.equals(RecordFunctions.HEADER);
    List<Node> operands = new ArrayList<>();
    for (SqlParser.ExpressionContext operand : trees) {
      // A unit is a bare word, which would otherwise be a column.
      boolean unit =
          operands.isEmpty()
              && function.signature().contains("(unit,")
              && operand.getStart().equals(operand.getStop())
              && operand.getStart().getType() == SqlParser.WORD;
      String word = unit ? operand.getText() : null;
      operands.add(
          word == null ? expression(operand) : scope -> BoundExpression.of(DataType.STRING, word));
    }
    return node(location, operands, function.binder());
  }

  private Node explode(
      NodeLocation location, FunctionDescriptor function, SqlParser.ExpressionContext operand) {
    if (!mayExplode) {
      throw location.semanticError(
          "EXPLODE belongs among the items of a SELECT, and not inside another");
    }
    explodes = true;
    mayExplode = false;
    Node array = node(location, List.of(expression(operand)), function.binder());
    mayExplode = true;
    return within(
        location, List.of(array), scope -> CollectionFunctions.explode(array.bind(scope), scope));
  }

  private Node choice(SqlParser.CaseContext tree) {
    List<Node> operands = new ArrayList<>();
    if (tree.subject != null) {
      operands.add(expression(tree.subject));
    }
    tree.when().forEach(when -> when.expression().forEach(part -> operands.add(expression(part))));
    operands.add(
        tree.otherwise == null ? scope -> BoundExpression.NULL : expression(tree.otherwise));
    return node(
        location(tree),
        operands,
        tree.subject == null ? LogicalOperators::searchedCase : LogicalOperators::simpleCase);
  }

  private Node cast(NodeLocation location, Node operand, NodeLocation type) {
    DataType target;
    try {
      target = DataType.of(TypeNotation.parseType(source, type.start(), type.end()));
    } catch (IllegalArgumentException e) {
      throw new SemanticException(String.valueOf(e.getMessage()));
    }
    return node(location, List.of(operand), call -> Casts.to(target, call.operand(0), call));
  }

  private Node struct(SqlParser.StructContext tree) {
    Set<String> names = new LinkedHashSet<>();
    for (SqlParser.AnyNameContext name : tree.anyName()) {
      if (!names.add(name(name.getStart()))) {
        throw location(name).semanticError("the STRUCT has this field twice");
      }
    }
    List<String> ordered = List.copyOf(names);
    List<Node> members = tree.expression().stream().map(this::expression).toList();
    Node struct = node(location(tree), members, call -> Constructors.struct(call, ordered));
    structs.put(struct, members);
    return struct;
  }

  private List<Node> expressions(SqlParser.@Nullable ExpressionsContext tree) {
    return tree == null ? List.of() : tree.expression().stream().map(this::expression).toList();
  }

  private Node node(
      NodeLocation location,
      List<Node> operands,
      Function<CallBinding, BoundExpression> operation) {
    return within(location, operands, Node.of(location, operands, operation));
  }

  /** A chain of operators nests its nodes, though its text has no parentheses. */
  private Node within(NodeLocation location, List<Node> operands, Node node) {
    int depth =
        1 + operands.stream().mapToInt(operand -> depths.getOrDefault(operand, 0)).max().orElse(0);
    if (depth > StatementParser.MAX_DEPTH) {
      throw StatementParser.tooDeep(location);
    }
    depths.put(node, depth);
    return node;
  }
}
