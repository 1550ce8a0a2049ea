"""The pages beside the chat. Each shows tools' answers, drawn as the chat draws them."""
