package io.tenon.connect.transforms.sql;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.plugin.Spelling;
import io.tenon.connect.transforms.grammar.SqlLexer;
import io.tenon.connect.transforms.grammar.SqlParser;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/** Runs the parser within the limits, and words its failures. */
final class StatementParser {
  static final int MAX_LENGTH = 65_536;
  static final int MAX_DEPTH = 100;

  private static final List<String> KEYWORDS =
      IntStream.rangeClosed(1, SqlLexer.VOCABULARY.getMaxTokenType())
          .mapToObj(SqlLexer.VOCABULARY::getLiteralName)
          .filter(name -> name != null && name.matches("'[A-Z]+'"))
          .map(name -> name.replace("'", ""))
          .toList();

  private StatementParser() {}

  static <T> T parse(String source, Function<SqlParser, T> rule) {
    if (source.length() > MAX_LENGTH) {
      throw new SemanticException("it is longer than " + MAX_LENGTH + " characters");
    }
    CommonTokenStream tokens = new CommonTokenStream(new SqlLexer(units(source)));
    tokens.fill();
    SqlParser parser = new BoundedParser(source, tokens);
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
    try {
      return rule.apply(parser);
    } catch (ParseCancellationException e) {
      UnsupportedSyntax.check(source, tokens.getTokens());
      throw explain(
          source,
          tokens.getTokens(),
          ((RecognitionException) requireNonNull(e.getCause())).getOffendingToken());
    }
  }

  static NodeLocation location(String source, Token first, Token last) {
    return new NodeLocation(source, first.getStartIndex(), last.getStopIndex() + 1);
  }

  static SemanticException tooDeep(NodeLocation location) {
    return location.semanticError("expressions are nested more than " + MAX_DEPTH + " deep");
  }

  /** Token positions then count as a String's indexes do, and not by code point. */
  private static org.antlr.v4.runtime.CharStream units(String source) {
    return CharStreams.fromString(source.replaceAll("[\\x{10000}-\\x{10FFFF}]", "\uFFFD\uFFFD"));
  }

  private static SemanticException explain(String source, List<Token> tokens, Token found) {
    NodeLocation location = location(source, found, found);
    if (found.getType() == Token.EOF) {
      return location.semanticError("the text ends too soon" + misspelt(source, tokens, found));
    }
    return location.semanticError(
        switch (found.getText()) {
          case "'", "`", "\"" -> "the quote is never closed, or holds no name";
          case "‘", "’", "“", "”" ->
              "this is a typographic quote; use ' around text and ` around a name";
          case "=" -> "unexpected here; compare with a single =";
          case "&", "|", "!" -> "unexpected here; use AND, OR and NOT";
          default -> "unexpected here" + misspelt(source, tokens, found);
        });
  }

  /** A misspelt keyword reads as a name, so the parser may stop one or two tokens after it. */
  private static String misspelt(String source, List<Token> tokens, Token found) {
    for (int i = found.getTokenIndex(); i >= Math.max(0, found.getTokenIndex() - 2); i--) {
      Token token = tokens.get(i);
      String word = token.getType() == SqlLexer.WORD ? location(source, token, token).text() : "";
      Optional<String> keyword = Spelling.nearest(word, KEYWORDS);
      if (keyword.isPresent()) {
        return "; is " + word + " meant to be " + keyword.get() + "?";
      }
    }
    return KEYWORDS.contains(found.getText().toUpperCase(Locale.ROOT))
        ? "; a name that is a keyword needs backticks"
        : "";
  }

  /** Stops before the stack runs out. Every nesting passes through {@code expression}. */
  private static final class BoundedParser extends SqlParser {
    private final String source;
    private int depth;

    BoundedParser(String source, CommonTokenStream tokens) {
      super(tokens);
      this.source = source;
    }

    @Override
    public void enterRule(ParserRuleContext context, int state, int rule) {
      if (rule == RULE_expression && ++depth > MAX_DEPTH) {
        throw tooDeep(location(source, getCurrentToken(), getCurrentToken()));
      }
      super.enterRule(context, state, rule);
    }

    @Override
    public void exitRule() {
      depth -= getContext().getRuleIndex() == RULE_expression ? 1 : 0;
      super.exitRule();
    }
  }
}
