package io.tenon.connect.core.notation;

import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.text.QuotedText;
import io.tenon.connect.core.value.Decimals;
import io.tenon.connect.core.value.Json;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/**
 * The base class of each parser that imports {@code Types.g4}. The grammar's actions call it to
 * build a type's schema. Every type is optional, and a wrong type throws {@link
 * IllegalArgumentException} with its position.
 */
public abstract class AbstractTypeParser extends Parser {
  protected static final String DECIMAL_PARAMETERS = "a precision and a scale, as in DECIMAL(10,2)";

  private static final String A_TYPE =
      "a type (BOOLEAN, INT, BIGINT, DOUBLE, DECIMAL, STRING, BYTES, DATE, TIME, TIMESTAMP, ARRAY,"
          + " MAP or STRUCT)";
  private static final Pattern BUILT_IN_TYPE =
      Pattern.compile(
          "BOOLEAN|INT|INTEGER|BIGINT|DOUBLE|DECIMAL|STRING|VARCHAR|BYTES|DATE|TIME|TIMESTAMP|MAP|STRUCT",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern UNQUOTED_NAME = Pattern.compile("[\\p{L}\\p{M}\\p{N}_@]+");
  private static final Pattern SUPPLEMENTARY = Pattern.compile("[\\x{10000}-\\x{10FFFF}]");

  private String source = "";
  private @Nullable String expectation;
  private final Map<String, Schema> definedTypes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  protected AbstractTypeParser(TokenStream tokens) {
    super(tokens);
  }

  /**
   * Returns the input for a lexer. ANTLR counts code points, so each surrogate pair is replaced by
   * two characters of its class. A token's indexes are then those of the source string.
   */
  public static CharStream lexerInput(String source) {
    return CharStreams.fromString(
        SUPPLEMENTARY
            .matcher(source)
            .replaceAll(
                pair ->
                    Character.isLetterOrDigit(pair.group().codePointAt(0))
                        ? "\u4E00\u4E00"
                        : "\uFFFD\uFFFD"));
  }

  /**
   * Gives the parser the text that its tokens came from, and makes it throw {@link
   * ParseCancellationException} at the first syntax error.
   */
  public final void prepare(String text) {
    source = text;
    removeErrorListeners();
    setErrorHandler(new BailErrorStrategy());
    getInterpreter().setPredictionMode(PredictionMode.SLL);
  }

  /** Returns the token as the source spells it. */
  public final String textOf(Token token) {
    return token.getType() == Token.EOF
        ? ""
        : source.substring(token.getStartIndex(), token.getStopIndex() + 1);
  }

  /** Returns whether the parser stopped at a point for which {@link #unexpected} has a message. */
  public final boolean hasExpectation() {
    return expectation != null;
  }

  /** Returns the error that says what the grammar expected in place of the token. */
  public final IllegalArgumentException unexpected(Token found) {
    return errorAt(
        found.getStartIndex(),
        "expected "
            + expectation
            + ", found "
            + (found.getType() == Token.EOF ? "the end" : Names.quote(textOf(found))));
  }

  /** Returns the type that one word names, such as {@code BIGINT}. */
  public final Schema namedType(Token word) {
    Schema defined = definedTypes.get(textOf(word));
    if (defined != null) {
      return defined;
    }
    SchemaBuilder type =
        switch (textOf(word).toUpperCase(Locale.ROOT)) {
          case "BOOLEAN" -> SchemaBuilder.bool();
          case "INT", "INTEGER" -> SchemaBuilder.int32();
          case "BIGINT" -> SchemaBuilder.int64();
          case "DOUBLE" -> SchemaBuilder.float64();
          case "STRING", "VARCHAR" -> SchemaBuilder.string();
          case "BYTES" -> SchemaBuilder.bytes();
          case "DATE" -> Date.builder();
          case "TIME" -> Time.builder();
          case "TIMESTAMP" -> Timestamp.builder();
          case "DECIMAL" ->
              throw errorAt(
                  word.getStopIndex() + 1, "expected " + DECIMAL_PARAMETERS + ", found the end");
          default -> {
            expecting(A_TYPE);
            throw unexpected(word);
          }
        };
    return type.optional().build();
  }

  /** Gives a type a name, as CREATE TYPE does. */
  protected final void defineType(Token name, Schema type, boolean keepsExisting) {
    if (BUILT_IN_TYPE.matcher(textOf(name)).matches()
        || (definedTypes.putIfAbsent(textOf(name), type) != null && !keepsExisting)) {
      throw errorAt(name.getStartIndex(), "there is a type " + textOf(name) + " already");
    }
  }

  /** Describes where the character at this index is, for the start of an error. */
  protected String position(int index) {
    return "at position " + (index + 1);
  }

  /** Describes what must come next, for {@link #unexpected}. Null clears the description. */
  protected final void expecting(@Nullable String description) {
    expectation = description;
  }

  protected final void beginType(int depth) {
    if (depth >= Json.MAX_DEPTH) {
      throw errorAtNextToken("types are nested more than " + Json.MAX_DEPTH + " deep");
    }
    expecting(A_TYPE);
  }

  protected final int nextPrecision() {
    return nextNumber("a precision", 1, TypeNotation.MAX_PRECISION);
  }

  protected final int nextScale(int precision) {
    return nextNumber("a scale", 0, precision);
  }

  /**
   * Returns the next token as a field's name, and adds the name to {@code taken}. Two names may
   * differ only in letter case if one of them is quoted.
   */
  protected final String nextName(Set<String> taken) {
    String token = textOf(getCurrentToken());
    if (token.equals("`") || token.equals("\"")) {
      throw errorAtNextToken("the quotes hold no name, or are never closed");
    } else if (!isName(token)) {
      expecting("a name");
      throw unexpected(getCurrentToken());
    }
    String name = QuotedText.unquote(token);
    if (!taken.add("`" + name)
        || (!QuotedText.isQuoted(token) && !taken.add(token.toUpperCase(Locale.ROOT)))) {
      throw errorAtNextToken("there is a second " + Names.quote(name));
    }
    return name;
  }

  protected static Schema decimalType(int precision, int scale) {
    return Decimal.builder(scale)
        .parameter(Decimals.PRECISION, Integer.toString(precision))
        .optional()
        .build();
  }

  protected static Schema arrayType(Schema element) {
    return SchemaBuilder.array(element).optional().build();
  }

  protected static Schema mapType(Schema key, Schema value) {
    return SchemaBuilder.map(key, value).optional().build();
  }

  protected static SchemaBuilder structType() {
    return SchemaBuilder.struct().optional();
  }

  static boolean isName(String token) {
    return UNQUOTED_NAME.matcher(token).matches() || startsWithQuote(token);
  }

  static boolean startsWithQuote(String token) {
    return token.startsWith("`") || token.startsWith("\"");
  }

  private int nextNumber(String description, int min, int max) {
    String token = textOf(getCurrentToken());
    int number = token.matches("\\d{1,9}") ? Integer.parseInt(token) : -1;
    if (number < min || number > max) {
      expecting(description + " from " + min + " to " + max);
      throw unexpected(getCurrentToken());
    }
    return number;
  }

  private IllegalArgumentException errorAtNextToken(String problem) {
    return errorAt(getCurrentToken().getStartIndex(), problem);
  }

  private IllegalArgumentException errorAt(int index, String problem) {
    return new IllegalArgumentException(position(index) + ": " + problem);
  }
}
