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
final class TreeBuilder {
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
  TreeBuilder(String source, List<String> qualifiers) {
    this.source = source;
    this.qualifiers = qualifiers;
  }

  /** {@code *} with no parent, or {@code parent->*}. */
  record Star(Place place, @Nullable Node parent) implements Node {
    @Override
    public Expression bind(Scope scope) {
      throw place.mistake("a star must be the whole of an item");
    }
  }

  Node expression(SqlParser.ExpressionContext tree) {
    return connected(tree, tree.conjunction().stream().map(this::conjunction).toList(), Logic::or);
  }

  Place place(ParserRuleContext tree) {
    return Syntax.place(source, tree.getStart(), tree.getStop());
  }

  String name(Token token) {
    return QuotedText.unquote(Syntax.place(source, token, token).text());
  }

  private Node conjunction(SqlParser.ConjunctionContext tree) {
    return connected(tree, tree.negation().stream().map(this::negation).toList(), Logic::and);
  }

  private Node connected(
      ParserRuleContext tree, List<Node> operands, Function<Call, Expression> operation) {
    return operands.size() == 1 ? operands.get(0) : node(place(tree), operands, operation);
  }

  private Node negation(SqlParser.NegationContext tree) {
    Node node = concatenation(tree.concatenation());
    SqlParser.TestContext test = tree.test();
    int negations = tree.NOT().size();
    if (test != null) {
      node =
          test(Syntax.place(source, tree.concatenation().getStart(), test.getStop()), node, test);
      negations += test.getTokens(SqlParser.NOT).size();
    }
    for (int i = 0; i < negations; i++) {
      node = node(place(tree), List.of(node), Logic::not);
    }
    return node;
  }

  private Node test(Place place, Node subject, SqlParser.TestContext tree) {
    List<Node> operands = new ArrayList<>(List.of(subject));
    tree.getRuleContexts(SqlParser.ConcatenationContext.class)
        .forEach(operand -> operands.add(concatenation(operand)));
    if (tree instanceof SqlParser.ComparisonContext comparison) {
      String operator = comparison.operator.getText();
      return node(place, operands, call -> Comparisons.bind(call, operator));
    } else if (tree instanceof SqlParser.InContext in) {
      operands.addAll(expressions(in.expressions()));
      return node(place, operands, Logic::in);
    } else if (tree instanceof SqlParser.LikeContext like) {
      if (like.TEXT() != null) {
        operands.add(literal(like.TEXT().getSymbol(), false));
      }
      return node(place, operands, Regex::like);
    } else if (tree instanceof SqlParser.IsDistinctContext) {
      return node(place, operands, Logic::isDistinct);
    }
    return node(
        place, operands, tree instanceof SqlParser.BetweenContext ? Logic::between : Logic::isNull);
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
              Syntax.place(source, terms.get(0).getStart(), terms.get(i).getStop()),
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
              place(tree),
              List.of(node),
              sign.getText().equals("-") ? Arithmetic::negate : Arithmetic::keep);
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
      Place place = Syntax.place(source, start.getStart(), step.getStop());
      if (step.star != null) {
        node = new Star(place, node);
      } else if (node == null) {
        node = column(place, step.getStop());
      } else if (step.arrow == null) {
        node = node(place, List.of(node, expression(step.expression())), Members::subscript);
      } else {
        node = within(place, List.of(node), new Node.Member(place, node, name(step.getStop())));
      }
    }
    return requireNonNull(node);
  }

  private Node primary(SqlParser.PrimaryContext tree) {
    Place place = place(tree);
    if (tree instanceof SqlParser.ColumnContext) {
      return column(place, tree.getStart());
    } else if (tree instanceof SqlParser.LiteralContext) {
      return literal(tree.getStart(), false);
    } else if (tree instanceof SqlParser.ParenthesizedContext inner) {
      return expression(inner.expression());
    } else if (tree instanceof SqlParser.CallContext call) {
      return call(call);
    } else if (tree instanceof SqlParser.CaseContext choice) {
      return choice(choice);
    } else if (tree instanceof SqlParser.CastContext cast) {
      return cast(place, expression(cast.expression()), place(cast.type()));
    } else if (tree instanceof SqlParser.TypedLiteralContext) {
      return cast(
          place,
          literal(tree.getStop(), false),
          Syntax.place(source, tree.getStart(), tree.getStart()));
    } else if (tree instanceof SqlParser.ArrayContext array) {
      return node(place, expressions(array.expressions()), Constructors::array);
    } else if (tree instanceof SqlParser.MapContext map) {
      return node(
          place, map.expression().stream().map(this::expression).toList(), Constructors::map);
    }
    return struct((SqlParser.StructContext) tree);
  }

  private Node column(Place place, Token token) {
    String word = token.getType() == SqlParser.WORD ? token.getText().toUpperCase(Locale.ROOT) : "";
    Node pseudo = Columns.pseudo(word);
    if (pseudo != null) {
      readsPosition |= !word.equals("ROWKEY") && !word.equals("ROWTOPIC");
      return new Node.Pseudo(name(token), pseudo);
    }
    columns.add(name(token));
    return new Node.ColumnRef(place, name(token));
  }

  private Node literal(Token token, boolean negative) {
    Place place = Syntax.place(source, token, token);
    Expression literal =
        switch (token.getType()) {
          case SqlParser.NULL -> Expression.NULL;
          case SqlParser.NUMBER -> Literals.number((negative ? "-" : "") + place.text(), place);
          case SqlParser.TEXT -> Literals.text(place.text());
          default -> Expression.of(Type.BOOLEAN, token.getType() == SqlParser.TRUE);
        };
    return scope -> literal;
  }

  private Node call(SqlParser.CallContext tree) {
    Place place = place(tree);
    String name = tree.WORD().getText().toUpperCase(Locale.ROOT);
    Definition function =
        Functions.named(name, Syntax.place(source, tree.getStart(), tree.getStart()));
    List<SqlParser.ExpressionContext> trees =
        tree.expressions() == null ? List.of() : tree.expressions().expression();
    if (tree.star != null || !function.takes(trees.size())) {
      throw place.mistake("it is called as " + function.signature());
    } else if (name.equals(CollectionFunctions.EXPLODE)) {
      return explode(place, function, trees.get(0));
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
      operands.add(word == null ? expression(operand) : scope -> Expression.of(Type.STRING, word));
    }
    return node(place, operands, function.binder());
  }

  private Node explode(Place place, Definition function, SqlParser.ExpressionContext operand) {
    if (!mayExplode) {
      throw place.mistake("EXPLODE belongs among the items of a SELECT, and not inside another");
    }
    explodes = true;
    mayExplode = false;
    Node array = node(place, List.of(expression(operand)), function.binder());
    mayExplode = true;
    return within(
        place, List.of(array), scope -> CollectionFunctions.explode(array.bind(scope), scope));
  }

  private Node choice(SqlParser.CaseContext tree) {
    List<Node> operands = new ArrayList<>();
    if (tree.subject != null) {
      operands.add(expression(tree.subject));
    }
    tree.when().forEach(when -> when.expression().forEach(part -> operands.add(expression(part))));
    operands.add(tree.otherwise == null ? scope -> Expression.NULL : expression(tree.otherwise));
    return node(
        place(tree), operands, tree.subject == null ? Logic::searchedCase : Logic::simpleCase);
  }

  private Node cast(Place place, Node operand, Place type) {
    Type target;
    try {
      target = Type.of(TypeNotation.parseType(source, type.start(), type.end()));
    } catch (IllegalArgumentException e) {
      throw new SqlMistake(String.valueOf(e.getMessage()));
    }
    return node(place, List.of(operand), call -> Casts.to(target, call.operand(0), call));
  }

  private Node struct(SqlParser.StructContext tree) {
    Set<String> names = new LinkedHashSet<>();
    for (SqlParser.AnyNameContext name : tree.anyName()) {
      if (!names.add(name(name.getStart()))) {
        throw place(name).mistake("the STRUCT has this field twice");
      }
    }
    List<String> ordered = List.copyOf(names);
    List<Node> members = tree.expression().stream().map(this::expression).toList();
    Node struct = node(place(tree), members, call -> Constructors.struct(call, ordered));
    structs.put(struct, members);
    return struct;
  }

  private List<Node> expressions(SqlParser.@Nullable ExpressionsContext tree) {
    return tree == null ? List.of() : tree.expression().stream().map(this::expression).toList();
  }

  private Node node(Place place, List<Node> operands, Function<Call, Expression> operation) {
    return within(place, operands, Node.of(place, operands, operation));
  }

  /** A chain of operators nests its nodes, though its text has no parentheses. */
  private Node within(Place place, List<Node> operands, Node node) {
    int depth =
        1 + operands.stream().mapToInt(operand -> depths.getOrDefault(operand, 0)).max().orElse(0);
    if (depth > Syntax.MAX_DEPTH) {
      throw Syntax.tooDeep(place);
    }
    depths.put(node, depth);
    return node;
  }
}
