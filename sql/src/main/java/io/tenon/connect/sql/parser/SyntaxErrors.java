package io.tenon.connect.sql.parser;

import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.sql.tree.NodeLocation;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;

/** Explains why the parser stopped at a token, with a hint where the likely cause is known. */
final class SyntaxErrors {
  /** The names of types are left out, since they can be used wherever any other word can. */
  private static final List<String> KEYWORDS =
      IntStream.rangeClosed(1, SqlLexer.VOCABULARY.getMaxTokenType())
          .filter(type -> !AstBuilder.isWord(type))
          .mapToObj(SqlLexer.VOCABULARY::getLiteralName)
          .filter(name -> name != null && name.matches("'[A-Z]+'"))
          .map(name -> name.replace("'", ""))
          .sorted()
          .toList();

  private SyntaxErrors() {}

  static ParsingException explain(String source, List<Token> tokens, Token found) {
    NodeLocation location = AstBuilder.span(source, found, found);
    if (found.getType() == Token.EOF) {
      return new ParsingException(
          location, "the text ends too soon" + keywordHint(source, tokens, found));
    }
    return new ParsingException(
        location,
        switch (found.getText()) {
          case "'", "`", "\"" -> "the quote is never closed, or holds no name";
          case "‘", "’", "“", "”" ->
              "this is a typographic quote; use ' around text and ` around a name";
          case "=" -> "unexpected here; compare with a single =";
          case "&", "|", "!" -> "unexpected here; use AND, OR and NOT";
          default -> "unexpected here" + keywordHint(source, tokens, found);
        });
  }

  /** A misspelt keyword reads as a name, so the parser may stop one or two tokens after it. */
  private static String keywordHint(String source, List<Token> tokens, Token found) {
    for (int i = found.getTokenIndex(); i >= Math.max(0, found.getTokenIndex() - 2); i--) {
      Token token = tokens.get(i);
      String word =
          token.getType() == SqlLexer.WORD ? AstBuilder.span(source, token, token).text() : "";
      Optional<String> keyword = Spelling.nearest(word, KEYWORDS);
      if (keyword.isPresent()) {
        return "; is " + word + " meant to be " + keyword.get() + "?";
      }
    }
    return KEYWORDS.contains(found.getText().toUpperCase(Locale.ROOT))
        ? "; a name that is a keyword needs backticks"
        : "";
  }
}
