package io.tenon.connect.sql.parser;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.notation.AbstractTypeParser;
import io.tenon.connect.sql.tree.Expression;
import io.tenon.connect.sql.tree.SelectStatement;
import java.util.function.BiFunction;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.ParseCancellationException;

/**
 * Parses text into a syntax tree, without resolving any name. Throws {@link ParsingException} with
 * the position of an error.
 */
public final class StatementParser {
  private static final int MAX_LENGTH = 65_536;

  private StatementParser() {}

  public static SelectStatement parseSelect(String source) {
    return parse(source, (parser, builder) -> builder.statement(parser.statement()));
  }

  public static Expression parseExpression(String source) {
    return parse(
        source,
        (parser, builder) -> builder.expression(parser.standaloneExpression().expression()));
  }

  private static <T> T parse(String source, BiFunction<SqlParser, AstBuilder, T> rule) {
    if (source.length() > MAX_LENGTH) {
      throw new ParsingException("it is longer than " + MAX_LENGTH + " characters");
    }
    CommonTokenStream tokens =
        new CommonTokenStream(new SqlLexer(AbstractTypeParser.lexerInput(source)));
    tokens.fill();
    SqlParser parser = new DepthLimitedParser(source, tokens);
    parser.prepare(source);
    try {
      return rule.apply(parser, new AstBuilder(source, parser));
    } catch (ParseCancellationException e) {
      UnsupportedSyntax.check(source, tokens.getTokens());
      Token found = ((RecognitionException) requireNonNull(e.getCause())).getOffendingToken();
      throw parser.hasExpectation() && found.getType() != Token.EOF
          ? new ParsingException(String.valueOf(parser.unexpected(found).getMessage()))
          : SyntaxErrors.explain(source, tokens.getTokens(), found);
    } catch (IllegalArgumentException e) {
      // The grammar of types belongs to connect-core, which does not know ParsingException.
      throw e instanceof ParsingException
          ? e
          : new ParsingException(String.valueOf(e.getMessage()));
    }
  }

  /** Stops before the stack overflows. All nesting passes through the rule {@code expression}. */
  private static final class DepthLimitedParser extends SqlParser {
    private final String source;
    private int depth;

    DepthLimitedParser(String source, CommonTokenStream tokens) {
      super(tokens);
      this.source = source;
    }

    @Override
    public void enterRule(ParserRuleContext context, int state, int rule) {
      if (rule == RULE_expression && ++depth > AstBuilder.MAX_DEPTH) {
        throw AstBuilder.tooDeep(AstBuilder.span(source, getCurrentToken(), getCurrentToken()));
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
