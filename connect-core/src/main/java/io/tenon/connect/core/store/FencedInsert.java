package io.tenon.connect.core.store;

/**
 * A statement that an {@link AppendStore} runs only while the newest intent of each of its streams
 * is open and has the statement's token.
 */
public interface FencedInsert {
  String token();

  /**
   * The {@linkplain InsertIntent#metadata() metadata} to store in the intent of the stream with
   * this index.
   */
  String metadata(int stream);

  /**
   * Returns whether the intents' rows are now known to be in the table. Throws {@link
   * FencedException} if the server does not see each intent as the newest.
   */
  boolean send();

  /** Whether the outage that {@link #send} last threw is known to have stored nothing. */
  boolean isRetriable();
}
