package io.tenon.connect.core.store;

/**
 * A statement that an {@link AppendStore} runs only while each of its streams has an open intent
 * with the attempt's token as its newest.
 */
public interface FencedInsert {
  String token();

  /** The {@linkplain InsertIntent#metadata() terms} to claim for the stream with this index. */
  String metadata(int stream);

  /**
   * Returns whether the intents' rows are now known to be in the table. Throws {@link
   * FencedException} if the server does not see each intent as the newest.
   */
  boolean send();

  /** Whether the outage that {@link #send} last threw is known to have stored nothing. */
  boolean isRetriable();
}
