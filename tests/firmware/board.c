#include "tests/firmware/board.h"

#define UART_TX_FULL 1
#define UART_TX_ENABLE 1
#define UART_DIVIDER_MIN 16
#define SYSTICK_INTERRUPTS_AT_CORE_CLOCK 7
#define SYSTICK_EXCEPTION 15

/* The linker script places these two. */
extern volatile struct {
	uint32_t data, state, control, interrupts, divider;
} uart0;
extern volatile struct {
	uint32_t control, reload;
} systick;

int main(void);
void reset_handler(void);

void reset_handler(void)
{
	uart0.divider = UART_DIVIDER_MIN;
	uart0.control = UART_TX_ENABLE;
	systick.reload = BOARD_TICK_CYCLES - 1;
	systick.control = SYSTICK_INTERRUPTS_AT_CORE_CLOCK;
	main();
}

static void wake(void)
{
}

/* From exception 1: the linker script puts the stack pointer before them. */
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
	reset_handler, [SYSTICK_EXCEPTION - 1] = wake
};

void board_write(void *context, const uint8_t *data, size_t size)
{
	(void)context;
	for (size_t i = 0; i < size; i++) {
		while (uart0.state & UART_TX_FULL)
			continue;
		uart0.data = data[i];
	}
}

void board_wait(void)
{
	__asm__ volatile("wfi");
}
